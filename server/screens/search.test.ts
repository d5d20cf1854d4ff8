import { expect } from 'vitest';
import { ask } from '../testing/ask';
import { test } from '../testing/box';

const titles = (rows) => rows.map(({ title }) => title);
const ids = ({ items }) => items.map(({ id }) => id);

test('the palette puts blocked tasks first and finished ones last, however new', async ({ box }) => {
  await box.task({ title: 'Publish, parked', hold: 'Until Monday' });
  await box.task({ title: 'Publish, ready' });
  const finished = await box.tasks(6, { title: 'Publish, over' });
  await box.act('cancel', { taskIds: ids({ items: finished }) });

  expect(titles((await ask(box, 'search', { q: 'publish' })).tasks)).toEqual([
    'Publish, parked',
    'Publish, ready',
    ...Array(4).fill('Publish, over'),
  ]);
});

test('words match in any order, and an action takes what the list shows', async ({ box }) => {
  const brief = await box.post('/briefs', { title: 'Publish', body: 'The weights.' });
  const task = await box.task({ title: 'Publish weights' });
  await box.task({ title: 'Publish notes' });
  const words = 'weights  publish';

  expect(await ask(box, 'search', { q: words })).toMatchObject({
    tasks: [{ id: task.id }],
    briefs: [{ id: brief.id }],
  });
  expect(ids(await ask(box, 'tasks.rows', { words }))).toEqual([task.id]);
  expect((await box.act('cancel', { filter: { q: words } })).results).toEqual([]);
  expect((await box.act('cancel', { filter: { words } })).results).toMatchObject([{ targetId: task.id }]);
});

test('a signal is found by its payload', async ({ box }) => {
  const { id } = await box.signal({ queue: 'work' }, { payload: { message: 'Rotate "C:\\keys" now' } });
  await box.signal({ queue: 'work' }, { payload: { message: 'Rotate the logs' } });
  const words = '"c:\\keys" rotate note';

  expect(ids(await ask(box, 'signals.rows', { words }))).toEqual([id]);
  expect((await ask(box, 'search', { q: words })).signals).toMatchObject([{ id, state: 'pending' }]);
  expect((await box.act('cancel', { filter: { kind: 'signal', words } })).results).toMatchObject([
    { targetId: id },
  ]);
});

test('a daemon that has been lost for a day is out of the fleet, and is found when sought', async ({
  box,
}) => {
  const { id } = await box.daemon('indexer');
  await box.advance(600_000);
  await box.sweep();
  await box.advance(25 * 3_600_000);

  expect(ids(await ask(box, 'daemons.fleet'))).toEqual([]);
  expect(ids(await ask(box, 'daemons.fleet', { q: 'index' }))).toEqual([id]);
  expect(ids(await ask(box, 'daemons.fleet', { state: 'lost' }))).toEqual([id]);
  expect((await ask(box, 'search', { q: 'index' })).daemons).toMatchObject([{ id, state: 'lost' }]);
});

/** The ids of a list, read one page of one at a time. */
async function paged(box, path, input, cursor = undefined) {
  const page = await ask(box, path, { ...input, limit: 1, cursor });
  return [...ids(page), ...(page.nextCursor ? await paged(box, path, input, page.nextCursor) : [])];
}

test('outcomes are in the order that signals ended', async ({ box }) => {
  const send = async () => (await box.signal({ queue: 'work' })).id;
  const [first, second, third] = [await send(), await send(), await send()];
  for (const id of [second, third, first]) {
    await box.advance(1000);
    await box.act('cancel', { signalIds: [id] });
  }
  for (const state of ['ended', 'cancelled'])
    expect(await paged(box, 'signals.rows', { state, order: 'newest' })).toEqual([first, third, second]);
});

test('the review queue is in the order that results came', async ({ box }) => {
  await box.tasks(3);
  const daemon = await box.daemon();
  const [first, second, third] = [await box.claim(daemon), await box.claim(daemon), await box.claim(daemon)];
  const finished = [];
  for (const claim of [second, third, first]) {
    await box.advance(1000);
    finished.push((await box.end(claim, 'complete')).id);
  }
  expect(await paged(box, 'reviews.list', { shelf: 'queue' })).toEqual(finished);
});

test('attempts, revisions and reverts lead to each other', async ({ box }) => {
  const { id } = await box.post('/briefs', { title: 'Launch', body: 'On Monday.' });
  const task = await box.task({ briefId: id, failureLimit: 100 });
  const daemon = await box.daemon();
  const fail = () => box.run(daemon, 'fail', { error: 'No luck' });
  await fail();
  await box.post(`/briefs/${id}/revisions`, { body: 'On Friday.' });
  for (let count = 0; count < 4; count++) await fail();
  for (const revision of [1, 2]) await box.post(`/briefs/${id}/revert`, { revision, reason: 'It moved' });

  const { items } = await ask(box, 'tasks.timeline', { id: task.id });
  expect(items).toMatchObject([
    { number: 5, briefRevision: 2, repeats: { first: 2, last: 4 } },
    { number: 1, briefRevision: 1 },
  ]);
  const { attempts } = await box.read(task);
  expect(await paged(box, 'briefs.attempts', { id, revision: 2 })).toEqual(
    ids({ items: attempts.slice(1).reverse() }),
  );
  expect((await ask(box, 'briefs.attempts', { id, revision: 1 })).items).toMatchObject([
    { taskId: task.id, number: 1, outcome: 'failed', title: 'A task' },
  ]);
  expect((await ask(box, 'rollbacks.streaks', { kind: 'brief' })).items).toMatchObject([
    { revision: 4 },
    { revision: 3 },
  ]);
});
