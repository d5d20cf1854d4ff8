import { expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

const stateOf = async (box, task) => (await box.read(task)).state;

/** A parent that spawns children, each of which depends on it if its entry is true, and then waits. */
async function family(box, daemon, ...dependent) {
  const parent = await box.task({ title: 'Parent' });
  const claim = await box.claim(daemon);
  const children = [];
  for (const depends of dependent)
    children.push(await box.as(claim.token).task({ title: 'Child', dependsOn: depends ? [parent.id] : [] }));
  await box.end(claim, 'wait', { kind: 'done' });
  return [parent, ...children];
}

test('a parent that waits for a child that depends on it is a deadlock, which a wake breaks', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  const [parent, child] = await family(box, daemon, true);
  const outside = await box.task({ dependsOn: [child.id] });

  const finding = await triage.only('deadlock');
  expect(finding).toMatchObject({ taskIds: [parent.id, child.id], heldUpCount: 1 });
  expect(finding.evidence[0]).toBe(
    '"Parent" waits for "done" from its child "Child". "Child" depends on "Parent".',
  );
  expect(await triage.why(outside)).toMatchObject({ verdict: 'held_up', finding: { key: finding.key } });
  await triage.pass(120 * minutes, daemon);
  expect((await triage.only('deadlock')).key).toBe(finding.key);

  await box.undo(await triage.press(finding));
  expect((await triage.only('deadlock')).since).toBe(finding.since);
  await triage.press(finding);
  await triage.expectNone();
  const claim = await box.claim(daemon);
  expect([claim.task.id, claim.feedback.map(({ text }) => text)]).toEqual([
    parent.id,
    [expect.stringMatching(/without the signal.*Fixed$/)],
  ]);
  await box.end(claim, 'complete');
  expect(await stateOf(box, child)).toBe('ready');
});

test('the other way out lets all such children run first', async ({ box, triage }) => {
  const tasks = await family(box, await box.daemon(), true, true);
  const report = await triage.press(await triage.only('deadlock'), 'Run 2 children first');
  expect(await Promise.all(tasks.map((task) => stateOf(box, task)))).toEqual(['waiting', 'ready', 'ready']);
  await triage.expectNone();
  await box.undo(report);
  await triage.only('deadlock');
});

test('a child that can still send the signal keeps its parent out of a deadlock', async ({ box, triage }) => {
  const daemon = await box.daemon();
  await family(box, daemon, true, false);
  await triage.expectNone();
  await box.run(daemon);
  await triage.only('deadlock');
});

test('a task that waits for its own acknowledgement is one finding, also once the signal is stale', async ({
  box,
  triage,
}) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  const claim = await box.claim(daemon);
  await box.end(claim, 'wait', { signalId: (await box.as(claim.token).signal({ taskId: task.id })).id });
  await triage.pass(10 * minutes, daemon);
  const finding = await triage.only('deadlock');
  expect(finding.summary).toBe('"A task" waits for itself, so it can never run');
  await triage.press(finding);
  expect((await box.claim(daemon)).signals).toHaveLength(1);
});

test('a circle may run through a child, a signal and a dependency', async ({ box, triage }) => {
  const daemon = await box.daemon();
  const [parent, child] = await family(box, daemon, false);
  const third = await box.task({ title: 'Third', dependsOn: [parent.id] });
  await box.run(daemon, 'wait', { signalId: (await box.signal({ taskId: third.id })).id });
  expect((await triage.only('deadlock')).taskIds).toEqual([parent.id, child.id, third.id]);
});

test('a wake is not undone once the signal has come, and leaves dependencies alone', async ({ box }) => {
  const [parent, child] = await family(box, await box.daemon(), true);
  const report = await box.act('wake', { taskIds: [parent.id, child.id] });
  expect(report.results.map(({ outcome }) => outcome)).toEqual(['applied', 'skipped']);
  await box.signal({ taskId: parent.id }, { kind: 'done' });
  expect((await box.undo(report)).results).toMatchObject([{ outcome: 'skipped' }]);
  expect(await stateOf(box, parent)).toBe('ready');
});
