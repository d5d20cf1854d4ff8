import { expect } from 'vitest';
import { test } from '../../cli/testing/fixtures';
import { startLoad } from '../testing/load';
import { createDatabase, serverUrl } from '../testing/postgres';

const kills = Number(process.env.KILLS ?? 2);

test(
  `no acknowledged write is lost to ${kills} kills under load`,
  { timeout: 120_000 + kills * 60_000 },
  async ({ sandbox }) => {
    let server = await sandbox.serve({ env: serverUrl ? { DATABASE_URL: await createDatabase() } : {} });
    const load = startLoad(server);
    for (let kill = 0; kill < kills; kill++) {
      await load.progress();
      await server.kill('SIGKILL');
      server = await server.again();
    }
    expect(await load.finish()).toBeGreaterThanOrEqual(20 * kills);
  },
);
