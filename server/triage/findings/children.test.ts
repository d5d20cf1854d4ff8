import { expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

/** A task that spawns a child and ends its attempt with a wait for a "done" signal. */
async function parentAndChild(box, daemon, childFields = () => ({})) {
  const parent = await box.task({ title: 'Parent' });
  const claim = await box.claim(daemon);
  const child = await box.as(claim.token).task({ title: 'Child', ...childFields(parent) });
  await box.end(claim, 'wait', { kind: 'done' });
  return { parent, child };
}

test('a task that spawned a child and waits is behind that child', async ({ box, triage }) => {
  const daemon = await box.daemon();
  const { parent, child } = await parentAndChild(box, daemon, () => ({ failureLimit: 1 }));
  await box.run(daemon, 'fail', { error: 'Disk full' });
  await triage.pass(120 * minutes, daemon);

  const finding = await triage.only('breaker_open');
  expect(finding).toMatchObject({ taskIds: [child.id], heldUpCount: 1 });
  const { verdict, chain } = await triage.why(parent);
  expect([verdict, chain.map(({ id }) => id)]).toEqual(['held_up', [parent.id, child.id]]);
  expect((await triage.press(finding)).summary).toBe('Released 1 task, and 1 behind it.');
  await triage.expectNone();
});

test("a child's signal is no finding while its parent waits its turn, nor while that works with it", async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  const { parent } = await parentAndChild(box, daemon);
  const child = await box.claim(daemon);
  await box.as(child.token).signal({ taskId: parent.id }, { kind: 'done', staleAfterMs: 1000 });
  await triage.pass(2000, daemon);
  await triage.expectNone();
  await box.claim(daemon);
  await triage.expectNone();

  await box.signal({ taskId: parent.id }, { staleAfterMs: 1000 });
  await triage.pass(2000, daemon);
  expect((await triage.only('stale_signal')).signalCount).toBe(1);
});

test('a child may signal the task that made it, in any queue, and no other', async ({ box }) => {
  const stranger = await box.task({ queue: 'elsewhere' });
  const { parent } = await parentAndChild(box, await box.daemon(), () => ({ queue: 'small' }));
  const limited = await box.role('daemon', { queues: ['small'] });
  const asChild = box.as((await limited.claim(await limited.daemon('helper', { queues: ['small'] }))).token);

  const toStranger = await asChild.send('POST', '/signals', { kind: 'done', to: { taskId: stranger.id } });
  expect(toStranger.status).toBe(403);
  await asChild.signal({ taskId: parent.id }, { kind: 'done' });
  expect((await box.read(parent)).state).toBe('ready');
});
