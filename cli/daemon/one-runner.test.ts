import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { commandPids, fileIn, resultOf, sh, stateOf, work } from '../testing/commands';
import { test } from '../testing/fixtures';

/** Notes its attempt's id over and over, from a child in another session that ignores SIGTERM, until `go` exists. */
const ticker = sh(
  `trap '' TERM; setsid sh -c 'until [ -e go ]; do echo $SIGNALBOX_ATTEMPT_ID >> ticks; sleep 0.02; done'; echo finished`,
);
const ticks = (sandbox) => fileIn(sandbox, 'ticks').split('\n').filter(Boolean);
/** The attempts in the order in which they ran. One that ran beside another is here many times. */
const runs = (sandbox) => ticks(sandbox).filter((id, index, all) => id !== all[index - 1]);
const ticking = (sandbox, count) => expect.poll(() => new Set(ticks(sandbox)).size).toBe(count);
const suspended = (sandbox) =>
  expect.poll(() => [...new Set(commandPids(sandbox).map(stateOf))]).toContain('T');

/** Lets the second attempt finish once nothing is left of the first, and expects that they never ran at once. */
async function expectOneAfterTheOther(box, sandbox, task, first) {
  await ticking(sandbox, 2);
  await first.printed(/Aborted|Released/);
  writeFileSync(join(sandbox.home, 'go'), '');
  await resultOf(box, task);
  expect(runs(sandbox)).toEqual((await box.read(task)).attempts.map(({ id }) => id));
}

describe.for([[[]], [['--unconfined']]])('with the flags %j', ([flags]) => {
  const named = (name) => [...work, ...flags, '--name', name];

  test.for(['cut off', 'stopped'])(
    'the command of a daemon that is %s does not run beside its successor',
    async (fault, { box, cli, network, sandbox }) => {
      const first = await sandbox.against(network.url, box.adminToken).daemon(named('first'), ticker);
      const task = await box.task({ leaseMs: 1500 });
      await ticking(sandbox, 1);
      if (fault === 'stopped') process.kill(first.pid, 'SIGSTOP');
      else network.fault = () => 'hang';

      await cli.daemon(named('second'), ticker);
      await box.act('drain', { daemonIds: [first.id] });
      await expect.poll(async () => (await box.sweep()).counts.attemptsExpired).toBe(1);
      await ticking(sandbox, 2);
      process.kill(first.pid, 'SIGCONT');
      network.fault = () => undefined;
      await expectOneAfterTheOther(box, sandbox, task, first);
    },
  );

  test('cancelling ends the children that left the process group', async ({ box, cli, sandbox }) => {
    const script = `(setsid sleep 600 &); timeout 100 sh -c ': > begun; echo > begun; sleep 600'; echo done`;
    const daemon = await cli.daemon(named('only'), sh(script));
    const task = await box.task({ leaseMs: 1500 });
    await expect.poll(() => fileIn(sandbox, 'begun')).toBe('\n');
    await box.act('cancel', { taskIds: [task.id] });
    await daemon.printed(/Aborted/);
    await expect.poll(() => commandPids(sandbox)).toEqual([]);
  });

  test('so does killing the daemon', async ({ box, cli, sandbox }) => {
    const daemon = await cli.daemon(
      named('only'),
      sh('(setsid sleep 600 &); echo > begun; timeout 100 sleep 600'),
    );
    await box.task();
    await expect.poll(() => fileIn(sandbox, 'begun')).toBe('\n');
    await daemon.kill('SIGKILL');
    await expect.poll(() => commandPids(sandbox)).toEqual([]);
  });

  test('even in the instant after it has started the command', async ({ box, cli, sandbox }) => {
    const killer = join(sandbox.home, 'killer.cjs');
    writeFileSync(
      killer,
      `const processes = require('child_process'), { spawn } = processes;
      processes.spawn = (program, args, options) => {
        const child = spawn(program, args, options);
        if (options?.env?.SIGNALBOX_ATTEMPT_ID) process.kill(process.pid, 'SIGKILL');
        return child;
      };`,
    );
    const env = { NODE_OPTIONS: `--require ${killer}` };
    const daemon = await cli.daemon(named('only'), sh('sleep 600'), { env });
    await box.task();
    expect(await daemon.exited).toMatchObject({ signal: 'SIGKILL' });
    // The command's folder, which holds its token, is the last thing to go.
    const attempts = join(sandbox.home, `signalbox-attempts-${process.getuid()}`);
    await expect.poll(() => [commandPids(sandbox), existsSync(attempts)]).toEqual([[], false]);
  });
});

const takings = {
  're-targeted': (box, task) => box.act('retarget', { taskIds: [task.id], to: { daemonName: 'second' } }),
  'drained at once': (box, _, first) => box.act('drain', { daemonIds: [first.id], deadlineMs: 0 }),
  'timed out': async (box) => {
    await box.advance(1000);
    await expect.poll(async () => (await box.sweep()).counts.attemptsExpired).toBe(1);
  },
};

test.for(Object.keys(takings))(
  'a task that is %s starts again only once its command has ended',
  async (how, { box, cli, sandbox }) => {
    const first = await cli.daemon([...work, '--name', 'first', '--max-offline', '3s'], ticker);
    const task = await box.task({ timeoutMs: 1000 });
    await ticking(sandbox, 1);
    await cli.daemon([...work, '--name', 'second'], ticker);
    await takings[how](box, task, first);
    await expectOneAfterTheOther(box, sandbox, task, first);
  },
);

test('a claim that lay unread in a stopped daemon is not run once its lease is over', async ({
  box,
  cli,
  sandbox,
}) => {
  const first = await cli.daemon([...work, '--name', 'first'], ticker);
  await expect
    .poll(async () => (await box.read(first)).lastSeenAt > (await box.read(first)).createdAt)
    .toBe(true);
  process.kill(first.pid, 'SIGSTOP');
  const task = await box.task({ leaseMs: 500 });
  await expect.poll(async () => (await box.sweep()).counts.attemptsExpired).toBe(1);
  await box.act('hold', { taskIds: [task.id] });
  process.kill(first.pid, 'SIGCONT');
  await first.printed(/Aborted/);
  expect(first.output()).not.toContain('Started');
  expect(ticks(sandbox)).toEqual([]);
});

test('an outage that is longer than the lease suspends the command, and costs it no work', async ({
  box,
  network,
  sandbox,
}) => {
  const daemon = await sandbox.against(network.url, box.adminToken).daemon(work, ticker);
  const task = await box.task({ leaseMs: 1500 });
  await ticking(sandbox, 1);
  network.fault = () => 'refuse';
  await daemon.printed(/is suspended/);
  await suspended(sandbox);
  writeFileSync(join(sandbox.home, 'go'), '');

  await box.restart(180_000);
  await box.sweep();
  expect(commandPids(sandbox).map(stateOf)).not.toContain('S');
  network.fault = () => undefined;
  expect(await resultOf(box, task)).toEqual({ output: 'finished\n' });
  expect((await box.read(task)).attemptCount).toBe(1);
  expect(daemon.output()).toMatch(/is suspended[^]*goes on/);
});

test('a daemon that must leave at once kills its command first, so the task is free at once', async ({
  box,
  cli,
  sandbox,
}) => {
  const daemon = await cli.daemon([...work, '--grace', '1s'], ticker);
  const task = await box.task();
  await ticking(sandbox, 1);
  await daemon.kill();
  await expect.poll(async () => (await box.read(task)).state).toBe('ready');
  expect((await box.claim(await box.daemon())).task.id).toBe(task.id);
});
