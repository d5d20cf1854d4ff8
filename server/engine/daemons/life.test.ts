import { describe, expect } from 'vitest';
import { test } from '../../testing/box';
import { times } from '../../testing/race';

/** Starts a long poll, and resolves once it has looked and found nothing. */
async function longPoll(box, daemon) {
  await box.advance(10);
  const { lastSeenAt } = await box.read(daemon);
  const answer = box.poll(daemon, { waitMs: 30_000 });
  await expect.poll(async () => (await box.read(daemon)).lastSeenAt).not.toBe(lastSeenAt);
  return { answer };
}

test('a superseded daemon gets no new work, may finish what it holds, and is told to exit', async ({
  box,
}) => {
  const first = await box.daemon();
  await box.tasks(2);
  const claim = await box.claim(first);
  const second = await box.daemon();

  expect(second).toMatchObject({ generation: 2, predecessorId: first.id, state: 'active' });
  expect(await box.poll(first)).toMatchObject({ state: 'superseded', exit: true, claims: [] });
  expect((await box.end(claim, 'complete')).state).toBe('done');
});

test('registrations at once each get a generation of their own, and one is active', async ({ box }) => {
  const daemons = await times(6, () => box.daemon());
  expect(daemons.map(({ generation }) => generation).sort()).toEqual([1, 2, 3, 4, 5, 6]);
  expect(await box.list('/daemons?state=active')).toMatchObject([{ generation: 6 }]);
});

test('a silent daemon is lost, and becomes what it was when it returns', async ({ box }) => {
  const daemon = await box.daemon();
  await box.act('drain', { daemonIds: [daemon.id] });
  await box.advance(61_000);
  await box.sweep();
  expect((await box.read(daemon)).state).toBe('lost');
  expect((await box.heartbeat(daemon)).state).toBe('drained');
});

test('stopping releases what a daemon holds, and cancels the signals to that generation', async ({ box }) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  await box.claim(daemon);
  const signal = await box.signal({ daemonId: daemon.id });
  expect((await box.post(`/daemons/${daemon.id}/stop`)).state).toBe('stopped');
  expect(await box.read(task)).toMatchObject({
    state: 'ready',
    consecutiveFailures: 0,
    attempts: [{ outcome: 'released' }],
  });
  expect((await box.read(signal)).state).toBe('cancelled');
});

test('the lineage follows both succession and spawning, from any member', async ({ box }) => {
  const first = await box.daemon('lead');
  const child = await box.daemon('helper', { parentId: first.id });
  const second = await box.daemon('lead');
  await box.daemon('stranger');
  for (const { id } of [first, child, second]) {
    const lineage = await box.list(`/daemons/${id}/lineage`);
    expect(lineage.map(({ id }) => id).sort()).toEqual([first.id, child.id, second.id]);
  }
});

test('a long poll ends at a new task, a signal or a drain', async ({ box }) => {
  const daemon = await box.daemon();
  const news = [
    [() => box.task(), { claims: [{}] }],
    [() => box.signal({ queue: 'work' }), { signals: [{}] }],
    [() => box.act('drain', { daemonIds: [daemon.id] }), { state: 'draining' }],
  ];
  for (const [happen, expected] of news) {
    const { answer } = await longPoll(box, daemon);
    await happen();
    expect(await answer).toMatchObject(expected);
  }
});

test('a poke that wakes the poll of a frozen daemon is no sign of life', async ({ box }) => {
  const daemon = await box.daemon();
  const { answer } = await longPoll(box, daemon);
  const { lastSeenAt } = await box.read(daemon);
  await box.advance(61_000);
  await box.sweep();
  await box.task();
  await box.act('poke', { daemonIds: [daemon.id] });

  expect(await answer).toEqual({ state: 'lost', exit: false, claims: [], signals: [] });
  expect(await box.read(daemon)).toMatchObject({ state: 'lost', lastSeenAt });
  expect(await box.poll(daemon)).toMatchObject({
    state: 'active',
    claims: [{}],
    signals: [{ kind: 'poke' }],
  });
});

describe('with a short daemon timeout', () => {
  test.override({ environment: { SIGNALBOX_DAEMON_TIMEOUT_MS: '200' } });

  test('a long poll ends in time for the next to show life', async ({ box }) => {
    const daemon = await box.daemon();
    const startedAt = performance.now();
    expect(await box.poll(daemon, { waitMs: 30_000 })).toMatchObject({ exit: false, claims: [] });
    expect(performance.now() - startedAt).toBeLessThan(10_000);
  });
});

test('daemons that poll at once never get the same task', async ({ box }) => {
  const daemons = await times(5, (index) => box.daemon(`worker-${index}`));
  await box.tasks(100);
  const claimed = [];
  await times(5, async (index) => {
    for (let claims; (claims = (await box.poll(daemons[index], { maxTasks: 3 })).claims).length > 0;)
      claimed.push(...claims);
  });
  expect(claimed).toHaveLength(100);
  expect(new Set(claimed.map(({ task }) => task.id)).size).toBe(100);
});
