import { expect } from 'vitest';
import { test } from './testing/fixtures';

/** Ten tasks fail with one error, which pauses their queue. Each is blocked by its first failure. */
async function pausedQueue({ box, triage }) {
  const daemon = await box.daemon();
  await box.tasks(20, { failureLimit: 1 });
  for (let count = 0; count < 10; count++) await box.run(daemon, 'fail', { error: '401 bad key' });
  return { daemon, finding: await triage.only('queue_paused') };
}

const evidenceOf = ({ evidence }) => evidence.map((line) => line.replace(/ (just now|\d+ s ago),/, ','));

test('a finding says how its three tried tasks did, as they go', async ({ box, triage }) => {
  const { daemon, finding } = await pausedQueue({ box, triage });
  const lead = async () => evidenceOf(await triage.only('queue_paused'))[0];
  expect(finding.tried).toEqual([]);
  const { results } = await triage.press(finding, 'Try 3');
  expect(await lead()).toBe('Of 3 tasks tried, 3 still to run.');

  await box.run(daemon);
  await box.run(daemon, 'fail', { error: '401 bad key' });
  await box.claim(daemon);
  expect(await lead()).toBe(
    'Of 3 tasks tried, 1 finished, 1 failed with the same error and 1 still running.',
  );
  expect(await triage.only('queue_paused')).toMatchObject({
    summary: finding.summary,
    tried: ['done', 'blocked', 'running'].map((state, index) => ({ id: results[index].targetId, state })),
  });
});

test('an action warns of the pause for a task in the queue, and not for one on trial', async ({
  box,
  triage,
}) => {
  const { finding } = await pausedQueue({ box, triage });
  const { results } = await triage.press(finding, 'Try 3');
  const other = (await box.list('/tasks?state=ready')).find(
    ({ id }) => !results.some(({ targetId }) => targetId === id),
  );
  const warningsOf = async (id) => (await box.act('adjust', { taskIds: [id], priority: 5 })).warnings;

  expect(await warningsOf(other.id)).toEqual([expect.stringContaining('Queue work is paused')]);
  expect(await warningsOf(results[0].targetId)).toEqual([]);
});

test("a trial's new error replaces the old one, and resuming still frees what the old one blocked", async ({
  box,
  triage,
}) => {
  const { daemon, finding } = await pausedQueue({ box, triage });
  const current = async () => (await triage.all()).find(({ key }) => key === finding.key);
  await triage.press(finding, 'Try 3');
  for (let count = 0; count < 3; count++) await box.run(daemon, 'fail', { error: '429 out of quota' });

  const failed = await current();
  expect(failed.summary).toBe('Queue "work" paused itself, and its tasks now fail with: 429 out of quota');
  expect(evidenceOf(failed).slice(0, 2)).toEqual([
    'Of 3 tasks tried, 3 failed with a new error.',
    'The earlier error: 401 bad key',
  ]);
  expect((await triage.why(failed.tasks[0])).summary).toBe(failed.summary);

  await box.act('resume', { taskIds: [failed.taskIds[0]] });
  await box.run(daemon);
  expect(evidenceOf(await current())[0]).toBe('Of 1 task tried, 1 finished.');
  await triage.press(await current());
  expect(await box.list('/tasks?state=blocked')).toHaveLength(3);
});

test('a trial of tripped tasks shows on their finding alone, and not once it is undone', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  await box.tasks(8, { failureLimit: 1 });
  for (let count = 0; count < 8; count++) await box.run(daemon, 'fail', { error: 'Disk full' });
  const finding = await triage.only('breaker_open');
  await box.undo(await triage.press(finding, 'Try 3'));
  expect((await triage.only('breaker_open')).tried).toEqual([]);

  await triage.press(finding, 'Try 3');
  await box.run(daemon);
  for (let count = 0; count < 2; count++) await box.run(daemon, 'fail', { error: 'No such folder' });
  const [rest, fresh] = await triage.all();
  expect(evidenceOf(rest)[0]).toBe(
    'Of 3 tasks tried, 1 finished and 2 failed with a new error. The new error: No such folder',
  );
  expect(fresh).toMatchObject({ summary: '2 tasks failed with one error: No such folder', tried: [] });
});
