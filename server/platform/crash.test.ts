import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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

test.skipIf(serverUrl)(
  'a full disk stops the embedded server with the cause, and it recovers',
  async ({ sandbox }) => {
    const [disk, full] = [join(sandbox.home, 'disk.cjs'), join(sandbox.home, 'full')];
    writeFileSync(
      disk,
      `const fs = require('fs'), { writeSync } = fs;
    fs.writeSync = (fd, ...rest) => {
      if (fd > 2 && fs.existsSync(${JSON.stringify(full)})) throw Object.assign(new Error('Full'), { code: 'ENOSPC' });
      return writeSync(fd, ...rest);
    };`,
    );
    const server = await sandbox.serve({ env: { NODE_OPTIONS: `--require ${disk}` } });
    const kept = await server.task();
    writeFileSync(full, '');
    await expect(server.task()).rejects.toThrow();
    expect(await server.exited).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('No space left on device'),
    });

    rmSync(full);
    expect(await (await server.again()).list('/tasks')).toEqual([kept]);
  },
);
