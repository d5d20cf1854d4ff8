import { describe, expect } from 'vitest';
import { test } from '../../testing/box';

const fail = (box, daemon, error = 'It broke') => box.run(daemon, 'fail', { error });

async function trip(box, daemon) {
  await fail(box, daemon);
  await fail(box, daemon);
  return fail(box, daemon);
}

async function expectToStayTripped(box, daemon, task) {
  for (let pass = 0; pass < 10; pass++) {
    await box.advance(15_000);
    await box.sweep();
    expect(await box.claim(daemon)).toBeUndefined();
  }
  expect(await box.read(task)).toMatchObject({
    state: 'blocked',
    block: { cause: 'breaker', reason: 'It broke' },
    consecutiveFailures: 3,
    attemptCount: 3,
  });
}

describe('the breaker', () => {
  test('keeps a task with no dependencies blocked through ten sweeps', async ({ box }) => {
    const [daemon, task] = [await box.daemon(), await box.task()];
    await trip(box, daemon);
    await expectToStayTripped(box, daemon, task);
  });

  test('keeps a task blocked whose dependency finished before it first ran', async ({ box }) => {
    const [daemon, parent] = [await box.daemon(), await box.task()];
    const task = await box.task({ dependsOn: [parent.id] });
    await box.run(daemon);
    await trip(box, daemon);
    await expectToStayTripped(box, daemon, task);
  });

  test('is not released by adding a dependency that is already done', async ({ box }) => {
    const [daemon, done, task] = [await box.daemon(), await box.task(), await box.task()];
    await box.run(daemon);
    await trip(box, daemon);
    await box.post(`/tasks/${task.id}/dependencies`, { dependsOn: [done.id] });
    await expectToStayTripped(box, daemon, task);
  });

  test('gives one try once a fix-up task completes', async ({ box }) => {
    const [daemon, task] = [await box.daemon(), await box.task()];
    await trip(box, daemon);
    const fixUp = await box.task({ title: 'Fix it' });
    const linked = await box.post(`/tasks/${task.id}/dependencies`, { dependsOn: [fixUp.id] });
    expect(linked.state).toBe('blocked');

    await box.run(daemon);
    expect(await box.read(task)).toMatchObject({ state: 'ready', consecutiveFailures: 3 });
    expect(await fail(box, daemon)).toMatchObject({ id: task.id, block: { cause: 'breaker' } });
  });

  test('backs off, doubling, and tells the next attempt why', async ({ box }) => {
    const daemon = await box.daemon();
    await box.task({ retryDelayMs: 100_000, failureLimit: 9 });
    for (const delayMs of [100_000, 200_000, 400_000, 600_000]) {
      const { notBefore, stateSince } = await fail(box, daemon);
      const waitMs = Date.parse(notBefore) - Date.parse(stateSince);
      expect(waitMs).toBeGreaterThanOrEqual(delayMs);
      expect(waitMs).toBeLessThanOrEqual(Math.min(1.25 * delayMs, 600_000));
      expect(await box.claim(daemon)).toBeUndefined();
      await box.advance(waitMs);
    }
    expect((await box.claim(daemon)).feedback).toMatchObject([
      { source: 'system', text: 'Attempt 4 failed: It broke' },
    ]);
  });

  test('is reset by an unblock, whose reason the next claim carries', async ({ box }) => {
    const [daemon, task] = [await box.daemon(), await box.task()];
    await trip(box, daemon);
    await box.act('unblock', { taskIds: [task.id], reason: 'The key is rotated' });
    expect(await box.read(task)).toMatchObject({ state: 'ready', consecutiveFailures: 0, block: null });
    expect((await box.claim(daemon)).feedback.at(-1)).toMatchObject({
      source: 'operator',
      text: 'The key is rotated',
    });
  });
});

describe('budgets', () => {
  test('stop a daemon that releases the same task without end', async ({ box }) => {
    const [daemon, task] = [await box.daemon(), await box.task({ maxAttempts: 7 })];
    for (let claim; (claim = await box.claim(daemon));) await box.end(claim, 'release');
    expect(await box.read(task)).toMatchObject({
      block: { cause: 'attempt_budget' },
      attemptCount: 7,
      consecutiveFailures: 0,
    });

    await box.act('unblock', { taskIds: [task.id] });
    expect((await box.run(daemon, 'release')).state).toBe('ready');
  });

  test('block the descendants of one root past the thousandth', async ({ box }) => {
    const daemon = await box.daemon();
    await box.task();
    await box.as((await box.claim(daemon)).token).tasks(999);
    const grandchildren = await box.as((await box.claim(daemon)).token).tasks(2);
    expect(grandchildren.map(({ block }) => block?.cause)).toEqual([undefined, 'spawn_budget']);
  });
});

describe("the queue's breaker", () => {
  const pauseOf = async (box) => (await box.list('/queues'))[0].pause;

  test('pauses after ten different tasks fail with one error, ids and times aside', async ({ box }) => {
    const daemon = await box.daemon();
    await box.tasks(12, { retryDelayMs: 60_000 });
    for (let n = 0; n < 10; n++) {
      expect(await pauseOf(box)).toBeNull();
      await fail(
        box,
        daemon,
        `401 key expired (request req_${crypto.randomUUID()} at 2026-01-0${(n % 9) + 1}T10:00:0${n}Z)`,
      );
    }
    expect(await pauseOf(box)).toMatchObject({
      cause: 'breaker',
      reason: expect.stringContaining('401 key expired'),
    });
    expect(await box.claim(daemon)).toBeUndefined();
  });

  test('counts afresh after a success or another error, and one task only once', async ({ box }) => {
    const daemon = await box.daemon();
    await box.task({ failureLimit: 12 });
    await box.tasks(30, { failureLimit: 1 });
    for (let n = 0; n < 12 + 8; n++) await fail(box, daemon);
    await box.run(daemon);
    for (let n = 0; n < 9; n++) await fail(box, daemon);
    await fail(box, daemon, 'Something else');
    await fail(box, daemon);
    expect(await pauseOf(box)).toBeNull();
  });
});
