import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';

/**
 * The end of a plain file, or undefined if there is none that we may read. Links are not followed: a worker
 * could plant one that leads to any file which the server may read.
 */
export function readTail(path: string, bytes: number): string | undefined {
  let file;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const { size } = fstatSync(file);
    const buffer = Buffer.alloc(Math.min(size, bytes));
    readSync(file, buffer, 0, buffer.length, size - buffer.length);
    // A line that is cut could begin with half a secret, which no mask finds.
    return new TextDecoder().decode(
      size > bytes ? buffer.subarray(buffer.indexOf('\n') + 1 || bytes) : buffer,
    );
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
