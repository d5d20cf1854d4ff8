/** A reason not to start that whoever runs the server can fix. It is shown as one line, with no stack. */
export class StartupError extends Error {}
