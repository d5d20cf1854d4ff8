import { expect } from 'vitest';
import { test } from '../../testing/box';

const adjust = (box, task, fields) => box.act('adjust', { taskIds: [task.id], ...fields });

test('changes settings with a preview, an audit entry and an undo', async ({ box }) => {
  const [first, second] = await box.tasks(2, { timeoutMs: 90_000 });
  const change = { priority: 5, leaseMs: 120_000, timeoutMs: null, failureLimit: 3 };
  const preview = await adjust(box, second, { ...change, dryRun: true });
  expect(preview.results[0].detail).toBe(
    'Now with priority 5 (was 0), lease 2 m (was 1 m), timeout none (was 90 s).',
  );
  expect(await box.read(second)).toMatchObject({ priority: 0, version: second.version });

  const action = await adjust(box, second, change);
  expect(await box.read(second)).toMatchObject(change);
  expect(await box.get(`/actions/${action.id}`)).toMatchObject({ request: change });
  const claim = await box.claim(await box.daemon());
  expect(claim).toMatchObject({ leaseMs: 120_000, task: { id: second.id } });

  await box.undo(action);
  const { priority, leaseMs, timeoutMs } = first;
  expect(await box.read(second)).toMatchObject({ priority, leaseMs, timeoutMs });
  expect(await box.get(`/attempts/${claim.attemptId}`)).toMatchObject({ leaseMs: 120_000, task: change });
});

test('refuses nothing to change, a value out of range, and a setting on another action', async ({ box }) => {
  const task = await box.task();
  await expect(adjust(box, task, {})).rejects.toThrow(/at least one of priority/);
  await expect(adjust(box, task, { leaseMs: 100 })).rejects.toThrow(/leaseMs/);
  await expect(adjust(box, task, { leaseMs: null })).rejects.toThrow(/leaseMs/);
  await expect(box.act('hold', { taskIds: [task.id], priority: 1 })).rejects.toThrow(/Only for adjust/);
  expect((await adjust(box, task, { priority: 0 })).results).toMatchObject([{ outcome: 'skipped' }]);
});

test.for([
  ['failureLimit', { failureLimit: 1 }, 'breaker'],
  ['maxAttempts', { maxAttempts: 1 }, 'attempt_budget'],
])(
  'raising %s releases a task that had reached it, until that is undone',
  async ([field, fields, cause], { box }) => {
    const task = await box.task(fields);
    await box.run(await box.daemon(), 'fail', { error: 'No' });
    const { block } = await box.read(task);
    expect(block.cause).toBe(cause);
    await adjust(box, task, { priority: 1 });
    expect(await box.read(task)).toMatchObject({ block });

    const action = await adjust(box, task, { [field]: 2 });
    expect(await box.read(task)).toMatchObject({ state: 'ready', consecutiveFailures: 1 });
    await box.undo(action);
    expect(await box.read(task)).toMatchObject({ block, [field]: 1 });
  },
);

test('a longer timeout releases a task that timed out, and reaches a running attempt', async ({ box }) => {
  const task = await box.task({ timeoutMs: 10_000, failureLimit: 1 });
  const daemon = await box.daemon();
  const first = await box.claim(daemon);
  await box.advance(11_000);
  await box.sweep();
  await box.end(first, 'release').catch(() => {});
  await adjust(box, task, { timeoutMs: 20_000 });
  expect(await box.read(task)).toMatchObject({ state: 'ready', consecutiveFailures: 0 });

  const second = await box.claim(daemon);
  await adjust(box, task, { timeoutMs: 40_000 });
  await box.advance(30_000);
  await box.sweep();
  expect(await box.end(second, 'complete')).toMatchObject({ state: 'done' });
});

test('a shorter lease waits for the next attempt, since the daemon counts on the one it has', async ({
  box,
}) => {
  const task = await box.task();
  const claim = await box.claim(await box.daemon());
  await adjust(box, task, { leaseMs: 1000 });
  await box.advance(5000);
  await box.sweep();
  expect(await box.end(claim, 'complete')).toMatchObject({ state: 'done' });
});

test('an undo leaves alone a setting that was changed again', async ({ box }) => {
  const task = await box.task();
  const first = await adjust(box, task, { priority: 1 });
  await adjust(box, task, { priority: 2 });
  expect((await box.undo(first)).results).toMatchObject([
    { outcome: 'skipped', detail: 'It has been adjusted since, to priority 2.' },
  ]);
});
