import { expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

const hours = 60 * minutes;

test('a pause is forgotten once it has kept work waiting for a day', async ({ box, triage }) => {
  const daemon = await box.daemon();
  await box.act('pause', { queues: ['work', 'empty'] });
  await triage.pass(30 * hours, daemon);
  const [first] = await box.tasks(3);
  await box.task({ notBefore: new Date(Date.now() + 100 * hours) });
  await triage.pass(23 * hours, daemon);
  await box.task({ dependsOn: [first.id] });
  await box.task();
  await triage.expectNone();
  expect((await triage.why(first)).verdict).toBe('parked');

  await triage.pass(2 * hours, daemon);
  const finding = await triage.only('forgotten');
  expect(finding).toMatchObject({ taskCount: 4, heldUpCount: 1 });
  expect((await triage.why(first)).finding.key).toBe(finding.key);
  await triage.press(finding);
  expect((await box.claim(daemon)).task.id).toBe(first.id);
});

test('so is a hold, unless its task is not due yet', async ({ box, triage }) => {
  const daemon = await box.daemon();
  const held = await box.task({ hold: 'Until the release' });
  await box.task({ hold: 'Until the release', notBefore: new Date(Date.now() + 100 * hours) });
  await triage.pass(23 * hours, daemon);
  await triage.expectNone();
  await triage.pass(2 * hours, daemon);
  const finding = await triage.only('forgotten');
  expect([finding.taskIds, finding.summary]).toEqual([
    [held.id],
    expect.stringContaining('Until the release'),
  ]);
  await triage.press(finding);
  expect((await box.claim(daemon)).task.id).toBe(held.id);
});
