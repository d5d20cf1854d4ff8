import { expect } from 'vitest';
import { consoleOf } from '../../provenance/traces/testing/console';
import { test } from '../../testing/box';
import {
  answer,
  badScrape,
  duplicate,
  logText,
  loopEnd,
  search,
  session,
  sub,
  usage,
} from './testing/script';

const spiral = [
  [usage('Input: 100, Output: 10'), answer(1), search('towers'), badScrape()],
  [usage('Input: 300, Output: 30'), answer(1), duplicate('google_search_towers')],
];
const ending = [
  [usage('Input: 600, Output: 60'), answer(1), session(1, 'Find its height', answer(1, sub))],
  [answer(2), loopEnd()],
];

const upload = (box, text) => box.send('POST', '/sources?name=run.json', text);
const idsOf = (rows) => rows.map(({ id }) => id);

test('a log shows its discarded turns with their tokens, its spiral and its sub-agent', async ({ box }) => {
  // Whole seconds tell nothing here, since every step has the same one.
  const text = logText([spiral, ending]).replaceAll(/08:00:\d\d/g, '08:00:00');
  expect((await upload(box, text)).body.summary).toBe(
    '2 of 4 main turns kept, 2 rollbacks, 1 false duplicate, 1 sub-agent run',
  );

  const [task] = await box.list('/tasks');
  const { steps } = (await consoleOf(box).traces.waterfall.query({ id: task.id })).waterfall;
  const turns = steps.filter(({ type }) => type === 'turn');
  expect(turns.map(({ title, discarded, tokens }) => [title, discarded, tokens?.input])).toEqual([
    ['Turn 1', true, 100],
    ['Turn 2', true, 200],
    ['Turn 3', false, 300],
    ['Sub-agent turn 1', false, undefined],
    ['Turn 4', false, undefined],
  ]);
  expect(await box.list('/findings')).toMatchObject([{ cause: 'rollback_spiral', taskIds: [task.id] }]);
  expect(await box.list('/rollbacks')).toMatchObject([
    { cause: 'duplicate', tool: 'google_search', falseDuplicate: true, recovered: true },
    { cause: 'tool_error', tool: 'scrape_website', falseDuplicate: false, recovered: false },
  ]);
  expect(Object.values((await box.get(`/tasks/${task.id}/trace?format=prov`)).actedOnBehalfOf)).toHaveLength(
    1,
  );
  expect(await consoleOf(box).reviews.counts.query()).toMatchObject({ queue: 0, mirrored: 1, spans: 0 });
});

test('a log that has grown keeps its rows, a repeat adds none, and half of one changes nothing', async ({
  box,
}) => {
  await upload(box, logText(spiral, { status: 'running', end_time: '' }));
  const [task] = await box.list('/tasks');
  const early = await box.list('/rollbacks');
  const whole = logText([spiral, ending]);
  expect((await upload(box, whole)).body.updated).toBe(true);
  const state = async () => [
    await box.list('/tasks'),
    await box.trace(task),
    await box.list(`/tasks/${task.id}/spans`),
  ];
  const grown = await state();
  expect(grown[0]).toMatchObject([{ id: task.id, state: 'done' }]);
  expect(idsOf(await box.list('/rollbacks'))).toEqual(idsOf(early));

  await upload(box, `\uFEFF${JSON.stringify(JSON.parse(whole), null, '\t').replaceAll('\n', '\r\n')}`);
  expect((await upload(box, whole.slice(0, -200))).body).toMatchObject({
    status: 422,
    detail: expect.stringContaining('cut off'),
  });
  const latin1 = await fetch(`${box.url}/api/v1/sources?name=run.json`, {
    method: 'POST',
    headers: { authorization: `Bearer ${box.adminToken}` },
    body: Buffer.from(whole.replace('towers', 'tôwers'), 'latin1'),
  });
  expect((await latin1.json()).detail).toContain('not valid UTF-8');
  expect(await state()).toEqual(grown);
});
