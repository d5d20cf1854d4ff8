import { describe, expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

async function rollBack(box, claim, cause, key) {
  const turn = await box.post(`/attempts/${claim.attemptId}/turns`);
  await box.post(`/turns/${turn.id}/calls`, { tool: 'search', key });
  await box.post(`/turns/${turn.id}/rollback`, { cause, detail: `It went wrong: ${cause}` });
}

test('healthy, slow and parked work raises nothing', async ({ box, triage }) => {
  const daemon = await box.daemon();
  const slow = await box.task({ leaseMs: 600 * minutes });
  const claim = await box.claim(daemon);
  await box.task({ dependsOn: [slow.id, (await box.task({ hold: 'After the launch' })).id] });
  await box.task({ notBefore: '2099-01-01T00:00:00Z' });
  await box.task({ queue: 'paused' });
  await box.act('pause', { queues: ['paused'] });
  await triage.pass(300 * minutes, daemon);
  await box.end(claim, 'progress', { note: 'Half-way' });
  await triage.expectNone();
});

test('tripped tasks share a finding by error, ranked by the work behind them, and unblock clears it', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  const [first, second, other] = await box.tasks(3, { failureLimit: 1 });
  for (const error of ['401 bad key (req_8Xk2)', '401 bad key (req_77Qa)', 'Disk full'])
    await box.run(daemon, 'fail', { error });
  const [left, right] = await box.tasks(2, { dependsOn: [other.id] });
  await box.task({ dependsOn: [left.id, right.id, first.id] });

  const { items, stoppedCount } = await box.get('/findings');
  expect(items).toMatchObject([
    {
      cause: 'breaker_open',
      summary: '"Task 3" failed once: Disk full',
      taskIds: [other.id],
      heldUpCount: 3,
    },
    { cause: 'breaker_open', taskIds: [first.id, second.id], heldUpCount: 1, severity: 'warning' },
  ]);
  expect(stoppedCount).toBe(6);
  await triage.press(items[1]);
  expect((await triage.only('breaker_open')).key).toBe(items[0].key);
  await triage.press(items[0]);
  await triage.expectNone();
});

test('a question is answered by its remedy, and a different question is not', async ({ box, triage }) => {
  const daemon = await box.daemon();
  await box.tasks(2);
  for (const number of [4711, 4712]) await box.run(daemon, 'block', { reason: `Delete invoice ${number}?` });
  const [first] = await triage.all();
  expect(first).toMatchObject({ cause: 'question', taskCount: 1, remedies: [{ needsAnswer: true }, {}] });

  await triage.press(first);
  expect((await box.claim(daemon)).feedback).toMatchObject([{ text: 'Fixed' }]);
  await triage.press(await triage.only('question'), 'Cancel');
  await triage.expectNone();
});

test('tasks behind a cancelled one can go on without it', async ({ box, triage }) => {
  const parent = await box.task({ title: 'Survey' });
  await box.tasks(2, { dependsOn: [parent.id] });
  await box.act('cancel', { taskIds: [parent.id] });
  const finding = await triage.only('dependency_cancelled');
  expect(finding.summary).toBe('2 tasks depend on "Survey", which was cancelled');
  await triage.press(finding);
  expect(await box.list('/tasks?state=ready')).toHaveLength(2);
  await triage.expectNone();
});

describe('a loop', () => {
  test('is found at its fifth attempt although no failure counts, and hold stops it', async ({
    box,
    triage,
  }) => {
    const daemon = await box.daemon();
    await box.task();
    for (let attempts = 0; attempts < 5; attempts++) {
      await triage.expectNone();
      await box.run(daemon, 'release');
    }
    await box.claim(daemon);
    const finding = await triage.only('crash_loop');
    expect(finding.severity).toBe('critical');
    await triage.press(finding);
    await triage.expectNone();
  });

  test('is over once an attempt really gets going', async ({ box, triage }) => {
    const daemon = await box.daemon();
    await box.task({ leaseMs: 60 * minutes });
    for (let attempts = 0; attempts < 5; attempts++) await box.run(daemon, 'release');
    const claim = await box.claim(daemon);
    await box.advance(10 * minutes);
    await box.end(claim, 'progress', { note: 'Working' });
    await triage.expectNone();
  });

  test('that used up its attempts gets a new budget from unblock', async ({ box, triage }) => {
    const daemon = await box.daemon();
    await box.task({ maxAttempts: 6 });
    for (let attempts = 0; attempts < 6; attempts++) await box.run(daemon, 'release');
    const finding = await triage.only('crash_loop');
    expect(finding.summary).toBe('"A task" used up all 6 attempts without finishing');
    await triage.press(finding);
    await triage.expectNone();
  });

  test('of tasks that create tasks ends at the budget of descendants', async ({ box, triage }) => {
    await box.task({ title: 'Crawl', leaseMs: 60 * minutes });
    await box.as((await box.claim(await box.daemon())).token).tasks(1002);
    const finding = await triage.only('crash_loop');
    expect(finding.summary).toBe('"Crawl" has led to over 1,000 others, so 2 tasks started blocked');
    await triage.press(finding);
    await triage.expectNone();
  });
});

test('five rollbacks in a row are a finding, which unblock clears', async ({ box, triage }) => {
  await box.task();
  const claim = await box.claim(await box.daemon());
  for (let turns = 0; turns < 5; turns++) await rollBack(box, claim, 'format');
  const finding = await triage.only('rollback_limit');
  expect(finding.evidence[0]).toBe('5 format rollbacks in the last attempt.');
  await triage.press(finding);
  await triage.expectNone();
});

test('a duplicate of discarded work is a spiral: hold stops it, and unblock frees one that hit the limit', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  for (const refusals of [1, 4]) {
    await box.task();
    const claim = await box.claim(daemon);
    await rollBack(box, claim, 'tool_error', 'tides');
    await triage.expectNone();
    for (let turns = 0; turns < refusals; turns++) await rollBack(box, claim, 'duplicate', 'tides');
    const finding = await triage.only('rollback_spiral');
    expect(finding.remedies[0].action.type).toBe(refusals === 1 ? 'hold' : 'unblock');
    await triage.press(finding);
    await triage.expectNone();
  }
});

test('an expired key under 300 tasks is one finding, whose fix is tried on three and then frees all', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  await box.tasks(300, { failureLimit: 1 });
  for (let failures = 0; failures < 10; failures++)
    await box.run(daemon, 'fail', { error: `401 the key has expired (request req_a${failures}x)` });
  expect(await box.claim(daemon)).toBeUndefined();
  await triage.pass(60 * minutes, daemon);

  const finding = await triage.only('queue_paused');
  expect(finding).toMatchObject({
    taskCount: 300,
    severity: 'critical',
    summary: expect.stringContaining('key has expired'),
  });
  expect(finding.taskIds).toHaveLength(100);

  await triage.press(finding, 'Try 3');
  const { claims } = await box.poll(daemon, { maxTasks: 10 });
  expect(claims).toHaveLength(3);
  for (const claim of claims) await box.end(claim, 'complete');

  expect(await triage.only('queue_paused')).toMatchObject({ key: finding.key, taskCount: 297 });
  await triage.press(finding);
  expect((await box.poll(daemon, { maxTasks: 1000 })).claims).toHaveLength(297);
  await triage.expectNone();
});
