import { randomBytes } from 'node:crypto';
import pg from 'pg';

/** A PostgreSQL server on which the tests may create databases. Without one they use PGlite. */
export const serverUrl = process.env.TEST_DATABASE_URL;

async function administer(work) {
  const client = new pg.Client(serverUrl);
  await client.connect();
  await work(client).finally(() => client.end());
}

/** The URL of a new, empty database, which is dropped when the run ends. */
export async function createDatabase() {
  const url = new URL(serverUrl);
  const name = `${process.env.SIGNALBOX_TEST_RUN}_${randomBytes(4).toString('hex')}`;
  await administer((client) => client.query(`CREATE DATABASE ${name}`));
  url.pathname = name;
  return url.href;
}

export async function dropDatabases() {
  if (!serverUrl) return;
  await administer(async (client) => {
    const { rows } = await client.query('SELECT datname FROM pg_database WHERE starts_with(datname, $1)', [
      `${process.env.SIGNALBOX_TEST_RUN}_`,
    ]);
    for (const { datname } of rows) await client.query(`DROP DATABASE ${datname} WITH (FORCE)`);
  });
}
