import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isRunning, pidsOfStubborn, sh, stubborn, work } from '../testing/commands';
import { test } from '../testing/fixtures';

test('SIGTERM stops claims at once, and lets the command finish', async ({ box, cli, sandbox }) => {
  const daemon = await cli.daemon(
    [...work, '--concurrency', '2'],
    sh('until [ -e go ]; do sleep 0.05; done'),
  );
  const first = await box.task();
  await daemon.printed(/Started/);
  void daemon.kill();
  await daemon.printed(/Stopping/);
  const second = await box.task();
  writeFileSync(join(sandbox.home, 'go'), '');

  expect(await daemon.exited).toMatchObject({ exitCode: 0 });
  expect(await Promise.all([first, second, daemon].map(box.read))).toMatchObject([
    { state: 'done' },
    { state: 'ready' },
    { state: 'stopped' },
  ]);
  expect(daemon.output().match(/Started/g)).toHaveLength(1);
});

test('a command that outlasts the grace is killed, and its task released', async ({ box, cli, sandbox }) => {
  const daemon = await cli.daemon([...work, '--grace', '4s'], stubborn);
  const task = await box.task();
  const pids = await pidsOfStubborn(sandbox);
  expect(await daemon.kill()).toMatchObject({ exitCode: 0 });
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  await expect
    .poll(() => box.read(task))
    .toMatchObject({ state: 'ready', attempts: [{ outcome: 'released' }] });
});

test('with a server that no longer answers, SIGTERM still ends it and leaves no child', async ({
  box,
  network,
  sandbox,
}) => {
  const daemon = await sandbox
    .against(network.url, box.adminToken)
    .daemon([...work, '--grace', '1'], stubborn);
  await box.task();
  const pids = await pidsOfStubborn(sandbox);
  network.fault = () => 'hang';

  expect(await daemon.kill()).toMatchObject({ exitCode: 0 });
  expect(daemon.output()).toContain('Stopped without the server knowing');
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test('nor does a server that never answered keep it', async ({ sandbox, onTestFinished }) => {
  const silent = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await new Promise((resolve) => silent.on('listening', resolve));
  const called = new Promise((resolve) => silent.on('connection', (socket) => resolve(socket.resume())));
  const daemon = sandbox
    .against(`http://127.0.0.1:${silent.address().port}`, 'a-token')
    .start(['daemon', ...work, '--', 'cat']);
  await called;
  expect(await daemon.kill()).toMatchObject({ exitCode: 0 });
});

test('it rides out a killed server, and aborts its commands when that stays away', async ({ sandbox }) => {
  let server = await sandbox.serve();
  await server.cli.daemon(
    ['--queue', 'patient'],
    sh('touch begun; until [ -e go ]; do sleep 0.05; done; echo kept'),
  );
  await server.cli.daemon([...work, '--max-offline', '3s'], stubborn);
  const task = await server.task({ queue: 'patient' });
  await expect.poll(() => existsSync(join(sandbox.home, 'begun'))).toBe(true);
  await server.task();
  const pids = await pidsOfStubborn(sandbox);

  await server.kill('SIGKILL');
  writeFileSync(join(sandbox.home, 'go'), '');
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  server = await server.again();
  await expect.poll(() => server.read(task)).toMatchObject({ result: { output: 'kept\n' }, attemptCount: 1 });
});
