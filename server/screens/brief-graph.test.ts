import { expect } from 'vitest';
import { ask } from '../testing/ask';
import { test } from '../testing/box';

const graphOf = (box, brief, opened = []) => ask(box, 'briefs.graph', { id: brief.id, opened });
const briefOf = (box, tasks) =>
  box.post('/briefs', {
    title: 'A brief',
    body: '',
    tasks: tasks.map(([ref, ...dependsOn]) => ({
      ref,
      title: ref,
      queue: 'work',
      dependsOn,
      failureLimit: 1,
    })),
  });
const numbered = (count, task) => Array.from({ length: count }, (_, index) => task(index));

function arrowsOf({ nodes, arrows }) {
  const title = (id) => nodes.find((node) => node.id === id).title;
  return arrows
    .map(({ from, to, blocking }) => `${title(from)} ${blocking ? '=>' : '->'} ${title(to)}`)
    .sort();
}

test('the blocking path runs from the stuck task to all that wait behind it, and nowhere else', async ({
  box,
}) => {
  const brief = await briefOf(box, [['a'], ['b', 'a'], ['c', 'a'], ['d', 'b', 'c'], ['e', 'd', 'a']]);
  const daemon = await box.daemon();
  await box.run(daemon);
  expect(arrowsOf(await graphOf(box, brief))).toEqual(['a -> b', 'a -> c', 'b -> d', 'c -> d', 'd -> e']);

  await box.run(daemon, 'fail', { error: 'No such table' });
  const graph = await graphOf(box, brief);
  expect(arrowsOf(graph)).toEqual(['a -> b', 'a -> c', 'b => d', 'c -> d', 'd => e']);
  expect(graph.nodes.map(({ trouble }) => trouble)).toEqual([null, 'stuck', null, 'held_up', 'held_up']);
  expect(await ask(box, 'briefs.get', { id: brief.id })).toMatchObject({
    stoppedCount: 3,
    findings: [{ cause: 'breaker_open' }],
  });
});

test('a cause two steps outside the brief is found, and a task on hold is none', async ({ box }) => {
  const root = await box.task({ title: 'root', failureLimit: 1 });
  const between = await box.task({ title: 'between', dependsOn: [root.id] });
  const parked = await box.task({ title: 'parked', hold: 'Later' });
  await box.run(await box.daemon(), 'fail', { error: 'Broken' });
  const brief = await briefOf(box, [
    ['a', between.id],
    ['b', parked.id],
  ]);

  const graph = await graphOf(box, brief);
  expect(arrowsOf(graph)).toEqual(['between => a', 'parked -> b']);
  expect(graph.nodes.map(({ outside }) => outside)).toEqual([true, true, false, false]);
  expect(await ask(box, 'briefs.get', { id: brief.id })).toMatchObject({
    stoppedCount: 1,
    findings: [{ taskIds: [root.id] }],
  });
});

test('a chain of 10,000 folds to a few nodes, and unfolds step by step', async ({ box }) => {
  const brief = await briefOf(box, [['first']]);
  await box.run(await box.daemon(), 'fail', { error: 'Broken' });
  const ids = [brief.tasks[0].id, ...numbered(10_000, (index) => `tsk_z${String(index).padStart(5, '0')}`)];
  await box.db.$executeRaw`
    INSERT INTO task (id, "briefId", title, queue, state, "stateSince", "createdAt", "failureLimit", "maxAttempts", "retryDelayMs", "leaseMs")
    SELECT id, ${brief.id}, id, 'work', 'waiting', now(), now(), 3, 50, 0, 60000 FROM unnest(${ids.slice(1)}::text[]) id`;
  await box.db.$executeRaw`
    INSERT INTO dependency ("taskId", "dependsOnId") SELECT * FROM unnest(${ids.slice(1)}::text[], ${ids.slice(0, -1)}::text[])`;
  await box.db.$executeRaw`ANALYZE task, dependency`;

  const { nodes, arrows, omittedCount } = await graphOf(box, brief);
  expect(nodes.map(({ count }) => count)).toEqual([1, 1, 9997, 1, 1]);
  expect(arrows.map(({ blocking }) => blocking)).toEqual([true, true, true, true]);
  expect(omittedCount).toBe(0);
  const opened = await graphOf(box, brief, [nodes[2].id]);
  expect(opened.nodes.map(({ count }) => count).slice(21)).toEqual([1, 9977, 1, 1]);
});

test('a wide fan folds, and a stuck task is never hidden among healthy ones', async ({ box }) => {
  const fan = numbered(100, (index) => [`part ${index}`]);
  const brief = await briefOf(box, [...fan, ['join', ...fan.flat()]]);
  const { claims } = await box.poll(await box.daemon(), { maxTasks: 100 });
  await box.end(
    claims.find(({ task }) => task.title === 'part 70'),
    'fail',
    { error: 'Broken' },
  );

  const graph = await graphOf(box, brief);
  expect(graph.nodes.map(({ count }) => count)).toEqual([1, 1, 1, 1, 95, 1, 1]);
  expect(arrowsOf(graph).filter((arrow) => arrow.includes('=>'))).toEqual(['part 70 => join']);
});

test('past 500 nodes, what is nearest to the stuck task is kept, and the rest is counted', async ({
  box,
}) => {
  const brief = await briefOf(
    box,
    numbered(700, (index) => [`a${index}`, ...(index % 2 ? [`a${index - 1}`] : [])]),
  );
  const { claims } = await box.poll(await box.daemon(), { maxTasks: 350 });
  await box.end(
    claims.find(({ task }) => task.title === 'a698'),
    'fail',
    { error: 'Broken' },
  );

  const graph = await graphOf(box, brief);
  expect([graph.nodes.length, graph.omittedCount]).toEqual([500, 200]);
  expect(arrowsOf(graph)).toContain('a698 => a699');
});
