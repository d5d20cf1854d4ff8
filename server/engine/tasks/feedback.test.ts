import { expect } from 'vitest';
import { test } from '../../testing/box';

const review = (box, task, verdict, fields) =>
  box.post(`/tasks/${task.id}/feedback`, { verdict, text: 'Wrong year', ...fields });
const reviewQueue = async (box) => (await box.list('/tasks?review=none')).map(({ id }) => id);

test('requesting changes reopens a task, holds its dependents, and marks what was built on it', async ({
  box,
}) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  const built = await box.task({ dependsOn: [task.id] });
  const unstarted = await box.task({ dependsOn: [task.id], queue: 'later' });
  await box.run(daemon, 'complete', { result: 1999 });
  await box.run(daemon);

  await review(box, task, 'request_changes');
  expect(await box.read(task)).toMatchObject({ state: 'ready', result: null });
  expect(await box.read(built)).toMatchObject({ state: 'done', questioned: true });
  expect(await box.read(unstarted)).toMatchObject({ state: 'waiting', questioned: false });

  const again = await box.claim(daemon);
  expect(again.feedback).toMatchObject([{ source: 'reviewer', text: 'Wrong year' }]);
  expect(await box.end(again, 'complete', { result: 2001 })).toMatchObject({ result: 2001, review: null });
  expect((await box.read(unstarted)).state).toBe('ready');
});

test('a verdict takes a result out of the review queue, and a comment does not', async ({ box }) => {
  const [daemon, [approved, rejected, commented]] = [await box.daemon(), await box.tasks(3)];
  for (let n = 0; n < 3; n++) await box.run(daemon);
  await review(box, approved, 'approve');
  await review(box, rejected, 'request_changes', { reopen: false });
  await review(box, commented, 'comment');
  expect(await reviewQueue(box)).toEqual([commented.id]);
  expect(await box.read(rejected)).toMatchObject({ state: 'done', review: 'request_changes' });
});

test('a verdict on a result that has been replaced is refused', async ({ box }) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  const first = await box.claim(daemon);
  await box.end(first, 'complete');
  await review(box, task, 'request_changes');
  await box.run(daemon);
  await expect(review(box, task, 'approve', { attemptId: first.attemptId })).rejects.toMatchObject({
    code: 'conflict',
  });
});

test('requesting changes runs a task again that had used its budget of attempts', async ({ box }) => {
  const [daemon, task] = [await box.daemon(), await box.task({ maxAttempts: 1 })];
  await box.run(daemon);
  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes', text: 'Shorter' });
  expect(await box.run(daemon, 'release')).toMatchObject({
    attemptCount: 2,
    block: { cause: 'attempt_budget' },
  });
});
