import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type Database from 'libsql';
import { Refusal } from '../../model/errors';
import { type SourceFile, unreadable } from '../source-file';
import { inspectSqlite, type SqliteFiles, sqliteMagic } from './sqlite-files';

export type Sqlite = Database.Database;

const retryMs = 20;
const lockFreeTries = 10;

export const isSqlite = ({ head }: SourceFile) =>
  head.startsWith(sqliteMagic) || (head !== '' && sqliteMagic.startsWith(head));

export const sqlText = (text: string) => `'${text.replaceAll("'", "''")}'`;

/**
 * Files are attached to this connection in turn. Closing a libsql connection leaves its file open, locks and
 * all, until its statements are garbage collected, whereas detaching lets go at once.
 */
let connection: Promise<Sqlite> | undefined;

/**
 * Reads a database as it is at one instant, without changing it or making its writers wait. `read` may run
 * several times.
 *
 * An ordinary reader holds up writers in DELETE mode, and in WAL mode leaves files of its own beside the
 * database. So while the main file is the whole database, it is read without SQLite's locks, and the result
 * counts if the file has not changed meanwhile. Only a writer that never pauses makes us take a lock.
 */
export async function withSqlite<Result>(
  path: string,
  read: (db: Sqlite) => Result,
  lockWaitMs = 5000,
): Promise<Result> {
  const db = await (connection ??= import('libsql').then(
    ({ default: Database }) => new Database(':memory:'),
  ));
  const startedAt = performance.now();
  for (let tries = 1; ; tries++) {
    const files = inspectSqlite(path);
    const locks = files.hasIndex || tries > lockFreeTries;
    const undisturbed = () => locks || inspectSqlite(path).stamp === files.stamp;
    try {
      if (locks || !files.hasJournal) {
        const result = readFiles(db, files, locks, read);
        if (undisturbed()) return result;
      }
    } catch (error) {
      const { message } = error as Error;
      if (!/is (locked|busy)/.test(message) && undisturbed())
        throw error instanceof Refusal ? error : unreadable(faultOf(message));
    }
    if (locks && performance.now() - startedAt > lockWaitMs)
      throw unreadable('Another process keeps it locked.');
    await setTimeout(retryMs);
  }
}

function readFiles<Result>(db: Sqlite, files: SqliteFiles, locks: boolean, read: (db: Sqlite) => Result) {
  if (!files.hasWal && !files.hasJournal) checkWhole(files);
  if (locks) return attached(db, files.path, 'mode=ro', read);
  if (!files.hasWal) return attached(db, files.path, 'mode=ro&immutable=1', read);

  // To read a WAL that has no index, SQLite would make one beside it.
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-board-'));
  try {
    const copy = join(folder, 'copy.db');
    for (const suffix of ['', '-wal']) copyFileSync(files.path + suffix, copy + suffix);
    return attached(db, copy, 'mode=ro', read);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function checkWhole({ bytes, neededBytes, isSqlite }: SqliteFiles): void {
  if (bytes === 0) throw unreadable('The file is empty.');
  if (!isSqlite) throw unreadable('It is not an SQLite database, or its header is damaged.');
  if (bytes >= neededBytes) return;
  const [has, needs] = [bytes, neededBytes].map((bytes) => bytes.toLocaleString('en'));
  throw unreadable(`The file is cut off: it has ${has} bytes, and needs at least ${needs}. It is damaged.`);
}

function attached<Result>(db: Sqlite, path: string, options: string, read: (db: Sqlite) => Result): Result {
  db.exec(`PRAGMA busy_timeout = 0; ATTACH ${sqlText(`${pathToFileURL(path).href}?${options}`)} AS file`);
  try {
    return read(db);
  } finally {
    if (db.inTransaction) db.exec('ROLLBACK');
    db.exec('DETACH file');
  }
}

function faultOf(message: string): string {
  if (/malformed|corrupt|not a database/i.test(message)) return `The file is damaged: ${message}.`;
  if (/readonly/i.test(message)) return 'A write to it was cut off. Any Hermes command will roll that back.';
  return `SQLite cannot read it: ${message}.`;
}

const decoder = new TextDecoder();

/**
 * Rows in which every value is text or null, in no set order. They cross as the bytes of one JSON array,
 * because libsql aborts the whole process when it meets text that is not UTF-8.
 */
export function selectText(db: Sqlite, expressions: string[], from: string): (string | null)[][] {
  const values = expressions.map((expression) => `CAST(${expression} AS TEXT)`).join(', ');
  const query = `SELECT CAST(json_group_array(json_array(${values})) AS BLOB) AS bytes FROM ${from}`;
  const [{ bytes }] = db.prepare(query).all() as [{ bytes: ArrayBuffer }];
  return JSON.parse(decoder.decode(bytes)) as (string | null)[][];
}
