import { copyFileSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type Database from 'libsql';
import { Refusal } from '../../model/errors';
import { type SourceFile, unreadable } from '../source-file';

export type Sqlite = Database.Database;

const magic = 'SQLite format 3\0';
const headerBytes = 100;
const busyTimeoutMs = 5000;

export const isSqlite = ({ head }: SourceFile) =>
  head.startsWith(magic) || (head !== '' && magic.startsWith(head));

export async function readHeader({ path }: SourceFile) {
  const file = await open(path);
  const { buffer } = await file
    .read(Buffer.alloc(headerBytes), 0, headerBytes, 0)
    .finally(() => file.close());
  const pageBytes = buffer.readUInt16BE(16);
  return {
    wal: buffer[18] === 2,
    bytes: Math.max(headerBytes, (pageBytes === 1 ? 65_536 : pageBytes) * buffer.readUInt32BE(28)),
  };
}

/**
 * Opens a database read-only, with the rows that are still in its WAL. Even a reader makes SQLite create a
 * WAL's index beside the file, so one that nobody has open is read from a copy.
 */
export async function withSqlite<Result>(file: SourceFile, read: (db: Sqlite) => Result): Promise<Result> {
  const header = await readHeader(file);
  let path = realpathSync(file.path);
  const hasWal = existsSync(`${path}-wal`);
  if (file.bytes < header.bytes && !hasWal && !existsSync(`${path}-journal`)) {
    const [has, needs] = [file.bytes, header.bytes].map((bytes) => bytes.toLocaleString('en'));
    throw unreadable(`The file is cut off: it has ${has} bytes, and needs at least ${needs}.`);
  }

  const { default: Database } = await import('libsql');
  let folder: string | undefined;
  let db: Sqlite | undefined;
  try {
    if (header.wal && !existsSync(`${path}-shm`)) {
      folder = mkdtempSync(join(tmpdir(), 'signalbox-board-'));
      const copy = join(folder, 'copy.db');
      for (const suffix of hasWal ? ['', '-wal'] : ['']) copyFileSync(path + suffix, copy + suffix);
      path = copy;
    }
    // libsql ignores its `readonly` option.
    db = new Database(`${pathToFileURL(path).href}?mode=ro`, { timeout: busyTimeoutMs });
    return read(db);
  } catch (error) {
    throw error instanceof Refusal ? error : unreadable(faultOf(error as Error));
  } finally {
    db?.close();
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

function faultOf({ message }: Error): string {
  if (/locked|busy/i.test(message)) return `Another process kept it locked for ${busyTimeoutMs / 1000} s.`;
  if (/malformed|corrupt|not a database/i.test(message)) return `The file is damaged: ${message}.`;
  return `SQLite cannot read it: ${message}.`;
}

const decoder = new TextDecoder();

/**
 * Rows in which every value is text or null. Each crosses as the bytes of a JSON array, because libsql
 * aborts the whole process when it meets text that is not UTF-8.
 */
export function selectText(db: Sqlite, expressions: string[], from: string): (string | null)[][] {
  const values = expressions.map((expression) => `CAST(${expression} AS TEXT)`).join(', ');
  const rows = db.prepare(`SELECT CAST(json_array(${values}) AS BLOB) AS bytes FROM ${from}`).all();
  return (rows as { bytes: ArrayBuffer }[]).map(
    ({ bytes }) => JSON.parse(decoder.decode(bytes)) as (string | null)[],
  );
}

/** Writes the database as it is at one instant into a single new file. */
export const copySqlite = (file: SourceFile, path: string) =>
  withSqlite(file, (db) => void db.exec(`VACUUM INTO '${path.replaceAll("'", "''")}'`));
