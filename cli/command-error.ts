/** A fault that whoever typed the command can fix. It is shown as one line, with no stack. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}
