import { expect } from 'vitest';
import { test } from '../findings/testing/fixtures';

/** Tasks that each depend on the one before, of which the first `done` have finished. */
async function pipeline(box, titles, done = titles.length) {
  const [daemon, tasks] = [await box.daemon(), []];
  for (const title of titles)
    tasks.push(await box.task({ title, dependsOn: tasks.slice(-1).map(({ id }) => id) }));
  for (const title of titles.slice(0, done)) await box.run(daemon, 'complete', { result: `old ${title}` });
  const each = (field) => Promise.all(tasks.map(async (task) => (await box.read(task))[field]));
  return { daemon, tasks, each };
}

const judge = (box, { id }, verdict, fields = {}) =>
  box.post(`/tasks/${id}/feedback`, { verdict, text: 'Wrong year', ...fields });

test('work on a rejected result is questioned at any remove, and its remedy runs it again in order', async ({
  box,
  triage,
}) => {
  const { daemon, tasks, each } = await pipeline(box, ['A', 'B', 'C']);
  await judge(box, tasks[0], 'request_changes');
  expect(await each('questioned')).toEqual([false, true, true]);
  const finding = await triage.only('questioned');
  expect(finding.summary).toBe('2 tasks were built on the rejected result of "A"');
  expect(await triage.why(tasks[2])).toMatchObject({ verdict: 'finished', finding: { key: finding.key } });

  await triage.press(finding);
  await triage.expectNone();
  expect(await each('state')).toEqual(['ready', 'waiting', 'waiting']);
  await box.run(daemon, 'complete', { result: 'new A' });
  const claim = await box.claim(daemon);
  expect(claim).toMatchObject({
    dependencies: [{ result: 'new A' }],
    feedback: [{ source: 'operator', text: 'Fixed' }],
  });
  await box.end(claim, 'complete');
  await box.run(daemon);
  expect(await each('questioned')).toEqual([false, false, false]);
});

test('work that starts later on a questioned result is questioned too, and a rejected result that stands runs first', async ({
  box,
  triage,
}) => {
  const { daemon, tasks, each } = await pipeline(box, ['A', 'B', 'C'], 2);
  await judge(box, tasks[0], 'request_changes', { reopen: false });
  await box.run(daemon);
  const finding = await triage.only('questioned');
  expect(finding.taskCount).toBe(2);
  await triage.press(finding);
  expect(await each('state')).toEqual(['ready', 'waiting', 'waiting']);
});

test('the doubt passes through a task that has run again, and an approval lifts it from what has no other', async ({
  box,
}) => {
  const { daemon, tasks, each } = await pipeline(box, ['A', 'B', 'C', 'D', 'E']);
  const other = await box.task({ title: 'Other' });
  await box.run(daemon);
  const both = await box.task({ dependsOn: [tasks[4].id, other.id] });
  await box.run(daemon);
  await box.act('rerun', { taskIds: [tasks[1].id] });
  await judge(box, tasks[0], 'request_changes', { reopen: false });
  await judge(box, other, 'request_changes', { reopen: false });
  expect(await each('questioned')).toEqual([false, false, true, true, true]);

  await judge(box, tasks[3], 'approve');
  expect(await each('questioned')).toEqual([false, false, true, false, false]);
  expect((await box.get(`/tasks/${both.id}/why`)).finding.summary).toContain('"Other"');
});

test('a rerun says what it leaves on the old result, and what it takes away', async ({ box }) => {
  const { daemon, tasks, each } = await pipeline(box, ['A', 'B', 'C'], 2);
  const claim = await box.claim(daemon);
  const preview = (fields) => box.act('rerun', { taskIds: [tasks[0].id], dryRun: true, ...fields });
  expect((await preview()).warnings).toEqual([
    '1 task is running on the old result, and will go on.',
    '1 finished task was built on the old result, and will not run again.',
  ]);
  expect((await preview({ taskIds: [tasks[2].id] })).results).toMatchObject([
    { outcome: 'skipped', detail: expect.stringContaining('still running') },
  ]);
  await expect(preview({ withDependents: true, limit: 1 })).rejects.toMatchObject({ status: 422 });

  const report = await preview({ withDependents: true, dryRun: false });
  expect(report.results.map(({ detail }) => detail)).toEqual([
    'Now ready.',
    'Now waiting.',
    'It was running, so its attempt is revoked. Now waiting.',
  ]);
  await expect(box.end(claim, 'complete')).rejects.toMatchObject({ code: 'lease_lost' });
  expect((await box.undo(report)).warnings).toEqual([expect.stringContaining('stays revoked')]);
  expect([await each('state'), await each('result')]).toEqual([
    ['done', 'done', 'ready'],
    ['old A', 'old B', null],
  ]);
});

test('an undo gives results back as they were, and as questioned if they have been since', async ({
  box,
}) => {
  const { tasks, each } = await pipeline(box, ['A', 'B', 'C'], 2);
  await judge(box, tasks[1], 'approve');
  const before = [await each('stateSince'), await each('review')];
  await box.undo(await box.act('rerun', { taskIds: [tasks[1].id] }));
  expect([await each('stateSince'), await each('review')]).toEqual(before);

  const report = await box.act('rerun', { taskIds: [tasks[1].id] });
  await judge(box, tasks[0], 'request_changes');
  await box.undo(report);
  expect(await box.read(tasks[1])).toMatchObject({ result: 'old B', questioned: true });
});

test('a cancelled task runs again without its old wait, and frees what it had blocked', async ({ box }) => {
  const { daemon, tasks, each } = await pipeline(box, ['A', 'B'], 0);
  await box.run(daemon, 'wait', { kind: 'go' });
  await box.act('cancel', { taskIds: [tasks[0].id] });
  const report = await box.act('rerun', { taskIds: [tasks[0].id] });
  expect(await each('state')).toEqual(['ready', 'waiting']);
  await box.undo(report);
  expect(await each('state')).toEqual(['cancelled', 'blocked']);
});
