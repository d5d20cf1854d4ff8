import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { createBrowser } from '../server/admin/access/testing/browser';
import { withBlankDatabase } from '../server/testing/blank-database';
import { test } from './testing/fixtures';

const refusal = (message) => ({
  exitCode: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^signalbox: .*${message}.*$`)),
});

test('a first start guides the user, and the commands find it with no settings', async ({ sandbox }) => {
  const first = sandbox.start(['serve', '--port', '0']);
  const [link] = await first.printed(/http\S+\/sign-in\/link\S+/);
  await first.printed(/serve --demo[^]*daemon --queue demo -- cat/);
  expect((await createBrowser(new URL(link).origin).openLink(link)).headers.get('set-cookie')).toContain(
    'HttpOnly',
  );

  const daemon = sandbox.start(['daemon', '--queue', 'demo', '--', 'cat']);
  await sandbox.run(['submit', '--queue', 'demo', '-'], { input: '# Say hello' });
  await daemon.printed(/Completed "Say hello"/);

  expect(await sandbox.run(['serve', '--port', '0'])).toMatchObject(refusal('locked by another Signalbox'));
  expect(await first.kill('SIGTERM')).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await sandbox.run(['token', 'list'])).toMatchObject(refusal('Cannot reach Signalbox'));

  const second = sandbox.start(['serve', '--port', '0']);
  await second.printed(/Sign in/);
  const { exitCode, stdout } = await second.kill('SIGINT');
  expect(exitCode).toBe(0);
  expect(stdout).not.toContain('--demo');
});

test('neither a shared data folder nor a log of the output leaves other users a lasting way in', async ({
  sandbox,
}) => {
  const folder = join(sandbox.home, 'd');
  mkdirSync(folder, { mode: 0o755 });
  writeFileSync(join(folder, 'notes.txt'), '');
  const { cli } = await sandbox.serve({ args: ['--data-dir', 'd'] });
  const ours = readdirSync(folder).filter((name) => name !== 'notes.txt');
  expect(ours).toContain('database');
  expect(ours.filter((name) => statSync(join(folder, name)).mode & 0o077)).toEqual([]);

  await cli.run(['backup', 'now.gz']);
  const backup = gunzipSync(readFileSync(join(sandbox.home, 'now.gz'))).toString();
  const link = JSON.parse(/^\{"table":"sign_in_link".*/m.exec(backup)[0]).row;
  expect(Math.ceil((Date.parse(link.expiresAt) - Date.now()) / 60_000)).toBe(10);
});

test('a busy port, an unreachable database and a bad setting each get one line', async ({ sandbox }) => {
  await withBlankDatabase(join(sandbox.home, '.signalbox'));
  const taken = createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const { port } = taken.address();
  expect(await sandbox.run(['serve', '--port', `${port}`])).toMatchObject(
    refusal(`Port ${port} .* is in use`),
  );
  await once(taken.close(), 'close');

  const unreachable = await sandbox.run(['serve', '--port', '0'], {
    env: { DATABASE_URL: `postgresql://me:hunter2@127.0.0.1:${port}/db` },
  });
  expect(unreachable).toMatchObject(refusal(`127.0.0.1:${port}`));
  expect(unreachable.stderr).not.toContain('hunter2');

  expect(await sandbox.run(['serve', '--port', 'http'])).toMatchObject(
    refusal('PORT must be a whole number'),
  );
  expect(await sandbox.run(['serve'], { env: { SIGNALBOX_SWEEP_INTERVAL_MS: '5' } })).toMatchObject(
    refusal('SIGNALBOX_SWEEP_INTERVAL_MS'),
  );
});

test('with no server and no token, a command says how to get one', async ({ sandbox }) => {
  expect(await sandbox.run(['token', 'list'])).toMatchObject(refusal('run "signalbox serve"'));
});
