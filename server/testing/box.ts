import { tmpdir } from 'node:os';
import { test as base } from 'vitest';
import { createApp } from '../api/http/app';
import { noteUptime } from '../engine/sweep/liveness';
import { closeApp, createServices, listen } from '../main';
import { createLog } from '../platform/log';
import { readSettings } from '../platform/settings';
import { createClient } from './client';
import { emptyDatabase } from './database';
import { createMoves } from './moves';

const adminToken = 'the-admin-token';

/**
 * A real server on a loopback port, with an empty database unless it is given one. Its clock can be moved, and it
 * sweeps only when asked.
 */
export async function startBox(environment = {}, given = undefined) {
  const log = createLog('error');
  const database = given ?? (await emptyDatabase(log));
  const settings = readSettings({
    PORT: '0',
    SIGNALBOX_DATA_DIR: tmpdir(),
    SIGNALBOX_ADMIN_TOKEN: adminToken,
    ...environment,
  });
  let app;

  async function start(offsetMs) {
    box.services = await createServices(settings, database, log);
    box.services.clock.offsetMs = offsetMs;
    await noteUptime(box.services);
    app = await createApp(box.services);
    box.url = await listen(app, box.services);
    settings.port = Number(new URL(box.url).port);
  }

  function as(token) {
    const client = createClient(() => box.url, token);
    return { ...client, ...createMoves(client) };
  }

  const box = {
    ...as(adminToken),
    as,
    adminToken,
    db: database.client,
    onPostgres: database.kind === 'postgresql',
    services: undefined,
    url: undefined,
    /** A client with a new token. */
    role: async (role, fields = {}) => as((await box.post('/tokens', { name: role, role, ...fields })).token),
    /** Time passes while the server is up. */
    async advance(ms) {
      box.services.clock.offsetMs += ms;
      await box.db.liveness.updateMany({ data: { aliveAt: box.services.clock.now() } });
    },
    /** A new server on the same port and database, after `downMs` with none. */
    async restart(downMs = 0) {
      await closeApp(app);
      await start(box.services.clock.offsetMs + downMs);
    },
    close: () => closeApp(app),
  };
  await start(0);
  return box;
}

export const test = base.extend({
  /** Settings, as environment variables. A suite changes them with `test.override`. */
  environment: {},
  async box({ environment }, use) {
    const box = await startBox(environment);
    await use(box);
    await box.close();
  },
});
