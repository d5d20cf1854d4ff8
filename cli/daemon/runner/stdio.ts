import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';

/**
 * A file for a command's input, and real pipes for its output. Node's own are sockets, on which `/dev/stdin` and
 * `/dev/stdout` cannot be opened, so that a script which names them would lose its input or its result.
 * Without `input`, there is no file, and the caller writes to the command as it runs.
 */
export function openStdio(scratch: string, input: string | undefined) {
  const [inputFile, outPipe, errPipe] = [
    join(scratch, 'prompt.md'),
    join(scratch, 'stdout'),
    join(scratch, 'stderr'),
  ];
  if (input !== undefined) writeFileSync(inputFile, input);
  execFileSync('mkfifo', [outPipe, errPipe]);
  // Reading ends first, since opening a pipe to write waits for a reader.
  const read = (path: string) =>
    new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const [stdout, stderr] = [read(outPipe), read(errPipe)];
  const stdin = input === undefined ? ('pipe' as const) : openSync(inputFile, 'r');
  const descriptors = [stdin, openSync(outPipe, 'w'), openSync(errPipe, 'w')];
  return {
    stdout,
    stderr,
    descriptors,
    /** For when the command has its own copies. A pipe does not end while we hold its writing end. */
    release: () => descriptors.forEach((descriptor) => descriptor === 'pipe' || closeSync(descriptor)),
  };
}
