import { open } from 'node:fs/promises';
import { Refusal } from '../model/errors';

export interface SourceFile {
  /** The name to show, which for an upload is not that of `path`. */
  name: string;
  path: string;
  bytes: number;
  /** Its first 64 KiB as text, which is what a format is recognised by. */
  head: string;
  /** It was uploaded, so the files that lay beside it are not here. */
  uploaded: boolean;
}

const headBytes = 64 * 1024;

/** A file that cannot be read as what it seems to be. `why` is a sentence that does not repeat its name. */
export const unreadable = (why: string) => new Refusal('invalid', why);

/** For `.catch`: makes a refusal the promise's value, and throws any other error on. */
export function keepRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

const systemFaults: Record<string, string> = {
  ENOENT: 'There is no such file.',
  ENOTDIR: 'There is no such file.',
  EISDIR: 'It is a folder.',
  EACCES: 'You may not read it.',
};

/** Turns an error of the file system into a refusal, and returns any other error as it is. */
export function systemFault(error: unknown): unknown {
  const { code = '', syscall, message } = error as NodeJS.ErrnoException;
  return syscall ? unreadable(systemFaults[code] ?? `It cannot be read: ${message}.`) : error;
}

export async function openSourceFile(path: string, name: string, uploaded = false): Promise<SourceFile> {
  let handle;
  try {
    handle = await open(path);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(headBytes), 0, headBytes, 0);
    if (bytesRead === 0) throw unreadable('The file is empty.');
    const head = new TextDecoder().decode(buffer.subarray(0, bytesRead));
    return { name, path, bytes: (await handle.stat()).size, head, uploaded };
  } catch (error) {
    throw systemFault(error);
  } finally {
    await handle?.close();
  }
}
