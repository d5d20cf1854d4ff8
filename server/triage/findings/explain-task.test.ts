import { expect } from 'vitest';
import { test } from './testing/fixtures';

test('a task leads past healthy dependencies to the stuck root', async ({ box, triage }) => {
  const root = await box.task({ title: 'Import ledger', failureLimit: 1 });
  await box.run(await box.daemon(), 'fail', { error: 'Disk full' });
  const middle = await box.task({ dependsOn: [root.id] });
  const last = await box.task({ dependsOn: [(await box.task()).id, middle.id] });

  const why = await triage.why(last);
  expect(why).toMatchObject({
    verdict: 'held_up',
    summary: 'Held up behind "Import ledger". "Import ledger" failed once: Disk full',
    chain: [{ id: last.id }, { id: middle.id }, { id: root.id }],
    finding: { cause: 'breaker_open' },
  });
  expect((await triage.why(root)).verdict).toBe('stuck');
  await triage.press(why.finding);
  expect(await triage.why(last)).toMatchObject({ verdict: 'moving', finding: null });
});

test('a task that is not stuck says what it is doing', async ({ box, triage }) => {
  const daemon = await box.daemon();
  const [done, backingOff, waiting, running] = await box.tasks(4, { retryDelayMs: 600_000 });
  await box.run(daemon);
  await box.run(daemon, 'fail', { error: 'Timeout' });
  await box.run(daemon, 'wait', { kind: 'go' });
  await box.claim(daemon);
  const held = await box.task({ title: 'Launch', hold: 'Until Monday' });
  await box.act('pause', { queues: ['later'] });

  const expectations = [
    [done, 'finished', /^It has finished/],
    [backingOff, 'moving', /^It runs again in .*, after failing once: Timeout/],
    [waiting, 'moving', /for a "go" signal/],
    [running, 'moving', /^Running on worker/],
    [await box.task(), 'moving', /waits its turn while worker/],
    [await box.task({ queue: 'wrok' }), 'unserved', /Did you mean "work"\?/],
    [held, 'parked', /^Parked on purpose: Until Monday/],
    [await box.task({ dependsOn: [held.id] }), 'parked', /^Waiting for "Launch". Parked/],
    [await box.task({ queue: 'later' }), 'parked', /"later" is paused/],
  ];
  for (const [task, verdict, summary] of expectations)
    expect(await triage.why(task)).toMatchObject({
      verdict,
      summary: expect.stringMatching(summary),
      finding: null,
    });
});

test('a task behind a queue that nobody serves is not on its way, from the first moment', async ({
  box,
  triage,
}) => {
  await box.daemon();
  const ahead = [await box.task(), await box.task({ title: 'Translate', queue: 'french' })];
  const task = await box.task({ dependsOn: ahead.map(({ id }) => id) });
  expect(await triage.why(task)).toMatchObject({
    verdict: 'unserved',
    summary: expect.stringMatching(/^Waiting for "Translate".*Nobody serves queue "french"/),
  });
  expect(await box.get('/findings')).toMatchObject({ total: 0, unservedCount: 1 });

  await box.daemon('translator', { queues: ['french'] });
  expect((await triage.why(task)).verdict).toBe('moving');
  expect((await box.get('/findings')).unservedCount).toBe(0);
});

test("two tasks that wait for each other's acknowledgement are a finding, with a remedy", async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  const [first, second] = await box.tasks(2);
  const { claims } = await box.poll(daemon, { maxTasks: 2 });
  for (const [claim, other] of [
    [claims[0], second],
    [claims[1], first],
  ])
    await box.end(claim, 'wait', { signalId: (await box.signal({ taskId: other.id })).id });
  await triage.pass(600_000, daemon);

  const { verdict, finding } = await triage.why(first);
  expect([verdict, finding.cause]).toEqual(['stuck', 'deadlock']);
  await triage.press(finding);
  expect((await box.read(first)).state).toBe('ready');
});

test('an unknown task is not found', async ({ box }) => {
  expect((await box.send('GET', '/tasks/tsk_none/why')).status).toBe(404);
});
