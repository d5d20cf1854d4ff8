import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import type { Database } from './database';
import { readDatabaseUrl } from './database-url';
import { clientsOn } from './driver/clients';
import { lockTimeoutMs } from './lock-waits';
import type { Log } from './log';
import { migrate } from './migrate';
import { type Access, connect, setAll, withSession } from './postgres-session';
import { relayHints } from './relay';

const tuning = {
  // It takes longer to start than any of our queries runs.
  jit: 'off',
  // At the default, a batch of 500 rows is found by scanning its table.
  random_page_cost: '1.1',
  // Workers take 10 ms to start, and lead the planner away from an index's order.
  max_parallel_workers_per_gather: '0',
  lock_timeout: `${lockTimeoutMs}ms`,
};
/** For a statement outside a transaction. Our locking counts on it seeing what others have committed. */
const isolation = { default_transaction_isolation: 'read committed' };

/** `directUrl` leads past a pooler, for the one connection that listens to the other servers. */
export async function openPostgres(url: string, log: Log, directUrl?: string): Promise<Database> {
  const access = await withSession(url, (session, access) => migrate(session).then(() => access));
  const { config, isPooled, schema, settings } = access;

  // Through a pooler, any other setting would stay behind for its next client, and be missing from our next transaction.
  const setUp = setAll(isPooled ? settings : { ...settings, ...tuning, ...isolation });
  const pool = new pg.Pool({
    ...config,
    // When the pool is busy, wait a long time for a connection before failing.
    connectionTimeoutMillis: 30_000,
    // A new connection has to plan each statement again. At the default, every lull of ten seconds would cost that.
    idleTimeoutMillis: 120_000,
    // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, though its types do not say so.
    onConnect: (connection) => connection.query(setUp),
  });
  const broke = (error: Error) => log.debug({ err: error }, 'A database connection broke');
  pool.on('error', broke).on('connect', (connection) => connection.on('error', broke));

  const opening = isPooled ? [{ text: setAll(tuning, { isLocal: true }), values: [], reusable: false }] : [];
  let stopRelay: (() => Promise<void>) | undefined;
  return {
    kind: 'postgresql',
    ...clientsOn({ pool, opening, reusable: !isPooled }, schema),
    async share(hints) {
      const listening = await wayToListen(access, directUrl);
      if (listening) stopRelay = await relayHints(listening, hints, log);
      else
        log.warn(
          'LISTEN does not work through this pooler. With several servers, set SIGNALBOX_DIRECT_DATABASE_URL, or each hears late of what the others do.',
        );
    },
    async close() {
      await stopRelay?.();
      await pool.end();
    },
  };
}

const echoMs = 1000;

/** A pooler in transaction mode takes a LISTEN and passes nothing on, which only a trial shows. */
async function wayToListen(
  { config, isPooled }: Access,
  directUrl?: string,
): Promise<pg.ClientConfig | undefined> {
  if (!directUrl && !isPooled) return config;
  const listener = await connect(directUrl ? readDatabaseUrl(directUrl).ways : [config]);
  const sender = await connect([config]);
  try {
    await listener.client.query('LISTEN signalbox_trial');
    const heard = once(listener.client, 'notification').then(
      () => true,
      () => false,
    );
    await sender.client.query('NOTIFY signalbox_trial');
    return (await Promise.race([heard, setTimeout(echoMs, false, { ref: false })]))
      ? listener.config
      : undefined;
  } finally {
    await Promise.all([listener.client.end(), sender.client.end()]);
  }
}
