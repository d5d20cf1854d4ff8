import type { Readable } from 'node:stream';
import { Refusal } from '../model/errors';
import { applyMigration, migrationLockId, readMigrations, type Session } from '../platform/migrate';
import type { Settings } from '../platform/settings';
import { StartupError } from '../platform/startup-error';
import { type Header, readBackup, type Row, unreadable } from './format';
import { carriedAs, type Table, tablesQuery } from './tables';

const batchLength = 2 ** 20;

/** Fills an empty database from a backup, wholly or not at all. The next start applies any newer migrations. */
export async function restore(
  file: Readable,
  { databaseUrl, dataDir }: Pick<Settings, 'databaseUrl' | 'dataDir'>,
): Promise<{ takenAt: string; rows: number }> {
  const { header, rows } = await readBackup(file);
  const migrations = migrationsOf(header);

  // A failure ends the session, and with it the transaction.
  async function fill(session: Session): Promise<number> {
    try {
      await session.exec(`BEGIN; SELECT pg_advisory_xact_lock(${migrationLockId})`);
      await demandEmpty(session);
      for (const migration of migrations) await applyMigration(session, migration);
      const count = await withoutForeignKeys(session, () => load(session, rows));
      await session.exec('COMMIT');
      return count;
    } catch (error) {
      if (error instanceof Refusal || error instanceof StartupError) throw error;
      throw new StartupError(`Nothing was restored: ${(error as Error).message}`);
    }
  }

  const count = databaseUrl
    ? await (await import('../platform/postgres')).withSession(databaseUrl, fill)
    : await (await import('../platform/embedded')).createEmbedded(dataDir, fill);
  return { takenAt: header.takenAt, rows: count };
}

function migrationsOf({ migrations }: Header) {
  const known = readMigrations().slice(0, migrations.length);
  const stranger = migrations.find(({ checksum }, index) => checksum !== known[index]?.checksum);
  if (stranger) throw unreadable(`It needs a newer Signalbox, which knows the migration ${stranger.name}.`);
  return known;
}

async function demandEmpty(session: Session): Promise<void> {
  const { rows } = await session.query('SELECT FROM pg_tables WHERE schemaname = current_schema()');
  if (rows.length > 0)
    throw new StartupError('The database of DATABASE_URL is not empty. Restore into a new database.');
}

/** Tables refer to each other in cycles. Adding a key back checks it, and unlike turning it off needs no superuser. */
async function withoutForeignKeys<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
  const { rows } = await session.query(`
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
    FROM pg_constraint WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))`);
  const keys = rows as { drop: string; add: string }[];
  for (const { drop } of keys) await session.exec(drop);
  const result = await work();
  for (const { add } of keys) await session.exec(add);
  return result;
}

async function load(session: Session, rows: AsyncIterable<Row>): Promise<number> {
  const tables = (await session.query(tablesQuery)).rows as Table[];
  // Whatever a migration inserts is in the backup too.
  await session.exec(`TRUNCATE ${tables.map(({ name }) => `"${name}"`).join(', ')}`);

  let count = 0;
  for await (const batch of batchesOf(rows)) {
    const table = tables.find(({ name }) => name === batch.table);
    if (!table) throw unreadable(`It has rows of "${batch.table}", which is no table of Signalbox.`);
    await session.query(insertInto(table), [`[${batch.rows.join()}]`]);
    count += batch.rows.length;
  }

  for (const table of tables) {
    for (const { name, sequence } of table.columns)
      if (sequence)
        await session.query(`SELECT setval($1::text::regclass, max(${name})) FROM "${table.name}"`, [
          sequence,
        ]);
    await session.exec(`ANALYZE "${table.name}"`);
  }
  return count;
}

function insertInto({ name, columns }: Table): string {
  const list = (write: (column: Table['columns'][number]) => string) => columns.map(write).join(', ');
  return `
    INSERT INTO "${name}" (${list(({ name }) => name)}) OVERRIDING SYSTEM VALUE
    SELECT ${list(({ name, type }) => `${name}::${type}`)}
    FROM json_to_recordset($1::text::json) AS carried (${list(({ name, type }) => `${name} ${carriedAs(type)}`)})`;
}

async function* batchesOf(rows: AsyncIterable<Row>) {
  let batch = { table: '', rows: [] as string[], length: 0 };
  for await (const { table, json } of rows) {
    if (table !== batch.table || batch.length > batchLength) {
      if (batch.length > 0) yield batch;
      batch = { table, rows: [], length: 0 };
    }
    batch.rows.push(json);
    batch.length += json.length;
  }
  if (batch.length > 0) yield batch;
}
