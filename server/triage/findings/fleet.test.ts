import { describe, expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

describe('a stale signal', () => {
  test('to a misspelt name suggests the right one, and reaches it with its age', async ({ box, triage }) => {
    const daemon = await box.daemon('indexer');
    const signal = await box.signal({ daemonName: 'indxer' });
    await triage.pass(4 * minutes, daemon);
    await triage.expectNone();

    await triage.pass(2 * minutes, daemon);
    const finding = await triage.only('stale_signal');
    expect(finding.summary).toMatch(/waited 6 m for "indxer".*Did you mean "indexer"\?$/);
    await triage.press(finding);
    await triage.expectNone();
    const [delivered] = (await box.poll(daemon)).signals;
    expect(delivered.id).toBe(signal.id);
    expect(delivered.ageMs).toBeGreaterThanOrEqual(6 * minutes);
  });

  test('that is ignored through fifty sweeps causes three pokes and one finding', async ({ box, triage }) => {
    const daemon = await box.daemon();
    const signal = await box.signal({ daemonName: 'worker' });
    const keys = new Set();
    for (let sweeps = 0; sweeps < 50; sweeps++) {
      await box.poll(daemon);
      await triage.pass(6 * minutes, daemon);
      keys.add((await triage.only('stale_signal')).key);
    }
    expect([keys.size, (await box.read(signal)).pokes]).toEqual([1, 3]);

    await triage.press(await triage.only('stale_signal'));
    expect((await box.poll(daemon)).signals.map(({ id }) => id)).toContain(signal.id);
    await box.ack(signal, daemon);
    await triage.expectNone();
  });

  test.for([{ daemonName: 'shell' }, { queue: 'work' }])(
    'to %j, kept by an idle command daemon, says so and offers only what would get it read',
    async (to, { box, triage }) => {
      const commands = { signalsWaitForTask: true };
      const daemons = [await box.daemon('shell', commands), await box.daemon('other', commands)];
      await box.signal(to);
      await box.poll(daemons[0]);
      await triage.pass(6 * minutes, ...daemons);
      expect(await triage.only('stale_signal')).toMatchObject({
        summary:
          'Signal "note" has waited 6 m for shell, which is idle, and reads signals only with its next task',
        remedies: [{ label: 'Cancel the signal' }],
        advice: { text: 'Give shell a task.' },
      });

      await box.daemon('sdk');
      expect((await triage.only('stale_signal')).remedies[0].label).toBe('Re-target to sdk');
      await box.task();
      await box.claim(daemons[0]);
      expect((await triage.only('stale_signal')).summary).toMatch(/which has not acknowledged it$/);
    },
  );

  test('stops the task that waits for it, which can go on without it once it is cancelled', async ({
    box,
    triage,
  }) => {
    const daemon = await box.daemon();
    const task = await box.task();
    const behind = await box.task({ dependsOn: [task.id] });
    const signal = await box.signal({ queue: 'legal' });
    await box.run(daemon, 'wait', { signalId: signal.id });
    await triage.pass(6 * minutes, daemon);

    const stale = await triage.only('stale_signal');
    expect(stale).toMatchObject({ taskIds: [task.id], heldUpCount: 1, signalCount: 1 });
    expect((await triage.why(behind)).chain.map(({ id }) => id)).toEqual([behind.id, task.id, signal.id]);
    await triage.press(stale, 'Cancel');
    await triage.press(await triage.only('stale_signal'), 'Go on');
    await triage.expectNone();
  });
});

test('a host with four daemons dies: one finding names it, and one action moves their tasks and signals', async ({
  box,
  triage,
}) => {
  const spare = await box.daemon('spare', { host: 'build-5' });
  for (const name of ['a', 'b', 'c', 'd']) {
    const daemon = await box.daemon(name, { host: 'build-4' });
    await box.tasks(2, { daemonName: name });
    await box.claim(daemon);
    await box.signal({ daemonName: name });
    await box.act('poke', { daemonIds: [daemon.id] });
  }
  await triage.pass(10 * minutes, spare);

  const finding = await triage.only('daemon_lost');
  expect(finding).toMatchObject({
    summary: '4 daemons on build-4 are lost and hold 8 pinned tasks and 4 signals',
    remedies: [{ label: 'Re-target to spare' }],
  });
  await triage.press(finding);
  const { claims, signals } = await box.poll(spare, { maxTasks: 10 });
  expect([claims.length, signals.length]).toEqual([8, 4]);
  await triage.expectNone();
});

test('a daemon that dies while draining is said to pass its drain on', async ({ box, triage }) => {
  await box.act('drain', { daemonIds: [(await box.daemon()).id] });
  await box.task({ daemonName: 'worker' });
  await box.task();
  await triage.pass(6 * minutes);

  const inherited = expect.arrayContaining([expect.stringContaining('a daemon of that name starts drained')]);
  expect(await triage.all()).toMatchObject([
    { cause: 'daemon_lost', evidence: inherited, advice: { text: expect.stringContaining('end the drain') } },
    { cause: 'no_daemon', evidence: inherited },
  ]);
  expect((await box.daemon()).state).toBe('drained');
});

test('a wait for a signal that nobody sends names a near miss, and the signal clears it', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  const task = await box.task();
  await box.run(daemon, 'wait', { kind: 'approved' });
  await triage.pass(59 * minutes, daemon);
  await triage.expectNone();

  await box.signal({ taskId: task.id }, { kind: 'aproved' });
  await triage.pass(2 * minutes, daemon);
  const finding = await triage.only('wait_overdue');
  expect(finding.evidence[0]).toContain('"aproved"');
  expect(finding.advice.command).toBe(`signalbox signal approved --to ${task.id}`);
  const { id } = await triage.press(finding, 'Hold');
  await triage.expectNone();
  await box.undo({ id });
  await box.signal({ taskId: task.id }, { kind: 'approved' });
  await triage.expectNone();
});

test('a lease that has run out is revoked with no failure counted', async ({ box, triage }) => {
  const task = await box.task();
  await box.claim(await box.daemon());
  await box.advance(2 * minutes);
  await triage.press(await triage.only('lease_expired'));
  expect(await box.read(task)).toMatchObject({ state: 'ready', consecutiveFailures: 0 });
  await triage.expectNone();
});

test('no lease counts as run out just after an outage', async ({ box, triage }) => {
  await box.task();
  await box.claim(await box.daemon());
  await box.restart(10 * minutes);
  await triage.expectNone();
});

test('heartbeats are not progress', async ({ box, triage }) => {
  const daemon = await box.daemon();
  await box.task({ leaseMs: 60 * minutes });
  const claim = await box.claim(daemon);
  await box.end(claim, 'progress', { note: 'Fetching the feed' });
  await box.advance(31 * minutes);
  await box.heartbeat(daemon, claim);

  const finding = await triage.only('no_progress');
  expect(finding.evidence[0]).toBe('It last made progress 31 m ago: Fetching the feed');
  await triage.press(finding);
  expect((await box.heartbeat(daemon, claim)).abort).toEqual([claim.attemptId]);
  await triage.expectNone();
});

describe('work that nobody may claim', () => {
  const cases = {
    'a misspelt queue': [{ queue: 'wrok' }, 'Nobody serves queue "wrok". Did you mean "work"?'],
    'a misspelt daemon': [{ daemonName: 'workr' }, expect.stringContaining('Did you mean "worker"?')],
    'a daemon of another queue': [
      { daemonName: 'other' },
      expect.stringContaining('does not serve queue "work"'),
    ],
    'a drained queue': [{}, 'Nobody is taking work from queue "work": worker is drained', 'drained'],
  };

  test.for(Object.keys(cases))('is claimed after the remedy: %s', async (name, { box, triage }) => {
    const [fields, summary, drained] = cases[name];
    const daemons = [await box.daemon(), await box.daemon('other', { queues: ['elsewhere'] })];
    if (drained) await box.act('drain', { daemonIds: [daemons[0].id] });
    const task = await box.task(fields);
    await triage.pass(4 * minutes, ...daemons);
    await triage.expectNone();

    await triage.pass(2 * minutes, ...daemons);
    const finding = await triage.only('no_daemon');
    expect(finding.summary).toEqual(summary);
    await triage.press(finding);
    await triage.expectNone();
    expect((await box.claim(daemons[0])).task.id).toBe(task.id);
  });
});

test('a backlog names what the daemon holds, and unpinning lets another take the task', async ({
  box,
  triage,
}) => {
  const [busy, free] = [await box.daemon('busy'), await box.daemon('free')];
  await box.task({ title: 'Long haul', leaseMs: 60 * minutes });
  const claim = await box.claim(busy);
  const task = await box.task({ daemonName: 'busy' });
  await triage.pass(31 * minutes, busy, free);
  await box.end(claim, 'progress', { note: 'Going' });

  const finding = await triage.only('backlog');
  expect(finding.evidence).toEqual(['busy has held "Long haul" for 31 m.']);
  await triage.press(finding);
  await triage.expectNone();
  expect((await box.claim(free)).task.id).toBe(task.id);
});

test('five starts in ten minutes are flapping, until the name is drained', async ({ box, triage }) => {
  for (let starts = 0; starts < 5; starts++) {
    await triage.expectNone();
    await box.daemon();
  }
  await triage.press(await triage.only('daemon_flapping'));
  await triage.expectNone();
});

test('an overdue drain can revoke the rest', async ({ box, triage }) => {
  const daemon = await box.daemon();
  await box.task({ leaseMs: 60 * minutes });
  const claim = await box.claim(daemon);
  await box.act('drain', { daemonIds: [daemon.id] });
  await triage.pass(31 * minutes, daemon);
  await box.end(claim, 'progress', { note: 'Going' });

  await triage.press(await triage.only('drain_overdue'));
  await triage.expectNone();
  expect((await box.read(daemon)).state).toBe('draining');
  await box.advance(24 * 86_400_000);
  await box.sweep();
  await box.heartbeat(daemon);
  expect((await box.read(daemon)).state).toBe('drained');
});

test('three missed sweeps are a finding, until one runs', async ({ box, triage }) => {
  await triage.expectNone();
  await box.sweep();
  await box.advance(minutes);
  await triage.only('sweep_overdue');
  await box.sweep();
  await triage.expectNone();
});
