import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Context } from '../../platform/context';
import type { Db } from '../../platform/database';
import { authorise } from '../../platform/verb';
import { type Header, headerLine, rowLine, trailerLine } from './format';
import { spool } from './spool';
import { carriedAs, type Table, tablesQuery } from './tables';

const batchRows = 500;
/** A longer row is fetched on its own, which bounds a batch however large its rows are. */
const batchedRowBytes = 16 * 1024;
const longestSnapshotMs = 24 * 60 * 60_000;

/**
 * Every table as of one instant. The snapshot is spooled, because it holds the embedded database's one
 * connection, and holds back PostgreSQL's vacuum: it must not last for as long as a slow download.
 */
export function takeBackup(ctx: Context): Readable {
  authorise(ctx, ['admin']);
  const chunks = spool(ctx.settings.dataDir, (write) =>
    ctx.db.$transaction(
      async (db) => {
        const takenAt = ctx.clock.now();
        await pipeline(linesOf(db, takenAt), createGzip({ level: 3 }), async (zipped) => {
          for await (const chunk of zipped) await write(chunk as Buffer);
        });
        if (!ctx.settings.databaseUrl) await extendLeases(db, ctx.clock.now().getTime() - takenAt.getTime());
      },
      { isolationLevel: 'RepeatableRead', timeout: longestSnapshotMs },
    ),
  );
  return Readable.from(chunks, { objectMode: false });
}

/** A snapshot of the embedded database blocks heartbeats, so leases are extended by the time that it took. */
const extendLeases = (db: Db, ms: number) => db.$executeRaw`
  UPDATE attempt SET "leaseExpiresAt" = "leaseExpiresAt" + ${ms}::int * interval '1 ms'
  WHERE outcome IS NULL AND "tokenHash" IS NOT NULL`;

async function* linesOf(db: Db, now: Date): AsyncGenerator<string> {
  const migrations = await db.$queryRaw<Header['migrations']>`
    SELECT migration_name AS name, checksum FROM _prisma_migrations ORDER BY migration_name`;
  yield headerLine({ takenAt: now.toISOString(), migrations });

  let count = 0;
  for (const table of await db.$queryRawUnsafe<Table[]>(tablesQuery)) {
    for await (const rows of batchesOf(db, table)) {
      count += rows.length;
      yield rows.map((json) => rowLine({ table: table.name, json })).join('');
    }
  }
  yield trailerLine(count);
}

async function* batchesOf(db: Db, { name, columns }: Table): AsyncGenerator<string[]> {
  const fields = columns.map(({ name, type }) => `stored.${name}::${carriedAs(type)}`).join(', ');
  const select = `
    SELECT stored.ctid::text AS place, row_to_json(carried)::text AS json
    FROM "${name}" stored, LATERAL (SELECT ${fields}) carried`;
  // The OFFSET keeps the planner from writing each row's JSON twice.
  await db.$executeRawUnsafe(`
    DECLARE backup NO SCROLL CURSOR FOR
    SELECT place, CASE WHEN octet_length(json) <= ${batchedRowBytes} THEN json END AS json
    FROM (${select} OFFSET 0) written`);

  for (let more = true; more;) {
    const batch = await db.$queryRawUnsafe<{ place: string; json: string | null }[]>(
      `FETCH ${batchRows} FROM backup`,
    );
    more = batch.length === batchRows;
    yield batch.flatMap(({ json }) => json ?? []);
    for (const { place } of batch.filter(({ json }) => json === null)) {
      const long = await db.$queryRawUnsafe<{ json: string }[]>(
        `${select} WHERE stored.ctid = $1::text::tid`,
        place,
      );
      yield long.map(({ json }) => json);
    }
  }
  await db.$executeRaw`CLOSE backup`;
}
