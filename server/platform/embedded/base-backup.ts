// PostgreSQL's own way to copy a running database. The files are copied while they change, and the log of that time is
// copied after them. Opening the copy replays the log, which brings every page to the moment at which it ends.
import fs from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';
import type { CopyRequest } from '../database-copy';
import { copyFiles, type Entry, hollowFiles, listFiles } from './copy-files';
import { checkRoom } from './disk-room';

/** Keeps a checkpoint from discarding the log that the copy needs. A temporary one would go with any statement's error. */
const slot = 'backup';
const controlFile = 'global/pg_control';
/** What belongs to the running process, and what is copied apart. */
const leftOut = /^(pg_wal|pg_replslot)\/|(^|\/)(pgsql_tmp|pg_internal\.init|postmaster\.pid$|pg_control$)/;
/** Disk room reserved for the compressed backup, as a share of the copy's size. */
const readerShare = 0.2;

/** A slot that a killed process has left would keep the log for ever. */
export const releaseLog = (pool: pg.Pool) =>
  pool.query(
    `SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '${slot}'`,
  );

/** Fills the new folder `to` from the running database in `from`, and returns the moment that it holds. */
export async function takeBaseBackup(pool: pg.Pool, from: string, to: string, request: CopyRequest) {
  const { checkWanted, clock, withoutTable } = request;
  const list = () => listData(pool, from, withoutTable);
  const bytes = (await list()).whole.reduce((sum, entry) => sum + entry.bytes, 0);
  await checkRoom(from, bytes * (1 + readerShare));
  const copy = (entries: Entry[]) =>
    copyFiles(from, to, entries, async () => {
      await checkRoom(from);
      checkWanted();
    });

  await fs.mkdir(to, { mode: 0o700 });
  await pool.query(`SELECT pg_create_physical_replication_slot('${slot}', true)`);
  try {
    const { label, logFiles } = await duringBackup(pool, async () => {
      const { whole, hollow } = await list();
      await copy(whole);
      await hollowFiles(to, hollow);
      // With the only connection in hand, since the log cannot mend this file if it is read half written.
      const connection = await pool.connect();
      await fs.copyFile(join(from, controlFile), join(to, controlFile)).finally(() => connection.release());
    });
    const takenAt = clock.now();
    await copy(await listFiles(from, (name) => name >= logFiles.first && name <= logFiles.last, 'pg_wal'));
    await fs.writeFile(join(to, 'backup_label'), label, { mode: 0o600 });
    return takenAt;
  } finally {
    await releaseLog(pool);
  }
}

/** Runs `work` between the marks in the log that a copy is replayed from and to. */
async function duringBackup(pool: pg.Pool, work: () => Promise<void>) {
  type Mark = { file: string; label: string };
  const mark = async (sql: string) => (await pool.query<Mark>(sql)).rows[0] as Mark;
  const stop = () =>
    mark('SELECT pg_walfile_name(lsn) AS file, labelfile AS label FROM pg_backup_stop(false)');
  const start = await mark(`SELECT pg_walfile_name(pg_backup_start('signalbox', true)) AS file`);
  await work().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const { file, label } = await stop();
  return { label, logFiles: { first: `pg_wal/${start.file}`, last: `pg_wal/${file}` } };
}

/**
 * The files to copy, and apart from them those with the rows of one table. The log has a whole image of each page that
 * it changes, so it replays as well onto files that hold nothing.
 */
async function listData(pool: pg.Pool, folder: string, table: string) {
  const { rows } = await pool.query<{ paths: string[] }>(
    'SELECT ARRAY[pg_relation_filepath(oid), pg_relation_filepath(reltoastrelid)] AS paths FROM pg_class WHERE oid = $1::regclass',
    [table],
  );
  // Past a gigabyte, a table goes on in files with a number after the name.
  const isHollow = ({ name }: Entry) => rows[0]?.paths.includes(name.replace(/\.\d+$/, ''));
  const entries = await listFiles(folder, (name) => !leftOut.test(name));
  return { whole: entries.filter((entry) => !isHollow(entry)), hollow: entries.filter(isHollow) };
}
