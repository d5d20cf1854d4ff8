import { expect } from 'vitest';
import { ask, passes, test } from '../alerts/testing/fixtures';

const history = (box, query = '') => box.list(`/findings/history?${query}`);

test('a finding is kept with when it opened and cleared, what was tried, and what fixed it', async ({
  box,
}) => {
  const task = await ask(box);
  const bystander = await box.task({ hold: 'Later' });
  await passes(box, 1);
  const [{ key }] = await box.list('/findings');
  await box.tasks(2, { dependsOn: [task.id] });
  await box.act('adjust', { taskIds: [task.id], priority: 5, reason: 'Urgent' });
  await box.act('cancel', { taskIds: [bystander.id] });
  await box.advance(600_000);
  await passes(box);
  expect(await history(box, 'state=open')).toMatchObject([
    { key, clearedAt: null, fixedBy: null, peakCount: 3 },
  ]);

  const operator = await box.role('operator', { name: 'dana' });
  const fix = await operator.act('unblock', { filter: { findingKey: key }, reason: 'The 2024 one' });
  await box.daemon();
  await passes(box);
  await box.act('hold', { taskIds: [task.id] });
  const [stored] = await history(box, `key=${key}`);
  const { actions, openedAt, clearedAt, fixedBy } = await box.get(`/findings/history/${stored.id}`);
  expect(actions.map(({ type, reason }) => [type, reason])).toEqual([
    ['adjust', 'Urgent'],
    ['unblock', 'The 2024 one'],
  ]);
  expect(fixedBy).toMatchObject({ id: fix.id, actor: 'dana' });
  expect(Date.parse(clearedAt) - Date.parse(openedAt)).toBeGreaterThan(600_000);
});

test('one that comes back is a new entry, and retention takes only those that cleared long ago', async ({
  box,
}) => {
  const task = await ask(box);
  await passes(box);
  const hold = await box.act('hold', { taskIds: [task.id] });
  await passes(box);
  await box.undo(hold);
  await passes(box);
  const [again, first] = await history(box);
  expect([again.key, again.clearedAt, first.fixedBy.id]).toEqual([first.key, null, hold.id]);

  await box.advance((box.services.settings.retentionDays + 1) * 86_400_000);
  expect(await history(box, `from=${box.services.clock.now().toISOString()}`)).toEqual([again]);
  expect((await box.post('/retention/run')).lastPass.deleted.findings).toBe(1);
  expect(await history(box)).toEqual([again]);
});

test('an action long before the end is not given the credit', async ({ box }) => {
  const task = await box.task({ queue: 'lonely' });
  await box.advance(600_000);
  await passes(box);
  await box.act('adjust', { taskIds: [task.id], priority: 5 });
  await box.advance(600_000);
  await box.daemon('late', { queues: ['lonely'] });
  await passes(box);
  expect(await history(box, 'state=cleared')).toMatchObject([{ cause: 'no_daemon', fixedBy: null }]);
});
