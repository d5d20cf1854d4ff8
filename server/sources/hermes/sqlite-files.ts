import { closeSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { systemFault, unreadable } from '../source-file';

export const sqliteMagic = 'SQLite format 3\0';
const headerBytes = 100;
/** The part of a WAL's index that changes at each commit. */
const indexHeaderBytes = 48;

export type SqliteFiles = ReturnType<typeof inspect>;

/**
 * What the headers and sizes of a database's files tell, read without SQLite. It costs the same at any size.
 */
export function inspectSqlite(path: string): SqliteFiles {
  try {
    return inspect(realpathSync(path));
  } catch (error) {
    throw systemFault(error);
  }
}

function inspect(path: string) {
  const file = statSync(path);
  if (!file.isFile()) throw unreadable(file.isDirectory() ? 'It is a folder.' : 'It is not a plain file.');
  const header = head(path, headerBytes);
  const [wal, journal] = [statIfNotEmpty(`${path}-wal`), statIfNotEmpty(`${path}-journal`)];
  const index = wal && headIfThere(`${path}-shm`, indexHeaderBytes);
  const pageBytes = header.readUInt16BE(16);
  return {
    path,
    inode: file.ino,
    bytes: file.size,
    neededBytes: Math.max(headerBytes, (pageBytes === 1 ? 65_536 : pageBytes) * header.readUInt32BE(28)),
    isSqlite: sqliteMagic.startsWith(header.toString('latin1', 0, Math.min(file.size, sqliteMagic.length))),
    walMode: header[18] === 2,
    hasWal: wal !== undefined,
    hasIndex: index !== undefined,
    hasJournal: journal !== undefined,
    /** Differs after every commit. */
    stamp: JSON.stringify([
      [file.ino, file.size, file.ctimeMs, header.readUInt32BE(24)],
      [wal?.size, wal?.mtimeMs, index?.toString('hex'), journal?.mtimeMs],
    ]),
  };
}

function statIfNotEmpty(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.size ? stats : undefined;
}

function head(path: string, bytes: number): Buffer {
  const [file, buffer] = [openSync(path, 'r'), Buffer.alloc(bytes)];
  try {
    readSync(file, buffer, 0, bytes, 0);
    return buffer;
  } finally {
    closeSync(file);
  }
}

function headIfThere(path: string, bytes: number): Buffer | undefined {
  try {
    return head(path, bytes);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
