import { expect } from 'vitest';
import { consoleOf } from '../../provenance/traces/testing/console';
import { begin } from '../../provenance/traces/testing/story';
import { test } from '../../testing/box';

/** Each turn is `[cause, detail, ...tools]`, or nothing for one that commits. */
async function play(box, title, turns) {
  await box.task({ title });
  const claim = await box.claim(await box.daemon());
  for (const [cause, detail, ...tools] of turns) {
    const turn = await begin(box, claim);
    for (const tool of tools) await turn.call(tool, 'key');
    await (cause ? turn.rollBack(cause, detail) : turn.commit());
  }
}

async function history(box) {
  await play(box, 'Spirals', [
    ['tool_error', 'scrape failed', 'search', 'scrape'],
    ['duplicate', 'Seen before', 'search'],
    [],
    ['tool_error', 'Something failed', 'fetch', 'parse'],
  ]);
  await play(box, 'Babbles', Array(5).fill(['format', 'No JSON from search', 'search']));
  const brief = await box.post('/briefs', { title: 'Plan', body: 'One' });
  await box.post(`/briefs/${brief.id}/revisions`, { body: 'Two' });
  await box.post(`/briefs/${brief.id}/revert`, { revision: 1 });
}

const summaryOf = ({ items }) =>
  items.map(({ length, spiral, limitReached, rollbacks }) => [
    rollbacks[0].title,
    length,
    spiral,
    limitReached,
    rollbacks.at(-1).recovered,
  ]);

test('rollbacks in a row form one streak, which a commit ends', async ({ box }) => {
  await history(box);
  const { streaks } = consoleOf(box).rollbacks;
  const first = await streaks.query({ limit: 2 });
  expect(summaryOf(first)).toEqual([
    ['Plan', 1, false, false, null],
    ['Babbles', 5, false, true, false],
  ]);
  expect(summaryOf(await streaks.query({ cursor: first.nextCursor }))).toEqual([
    ['Spirals', 1, false, false, null],
    ['Spirals', 2, true, false, true],
  ]);
});

test('a filter that fits one turn keeps its whole streak', async ({ box }) => {
  await history(box);
  const { streaks } = consoleOf(box).rollbacks;
  for (const filter of [{ tool: 'scrape' }, { cause: 'duplicate' }, { spiral: true }])
    expect(summaryOf(await streaks.query(filter))).toEqual([['Spirals', 2, true, false, true]]);
  expect((await streaks.query({ tool: 'scrape', cause: 'duplicate' })).items).toEqual([]);
  expect((await streaks.query({ kind: 'brief' })).items).toHaveLength(1);
});

test('a rollback is put down to a tool only where that can be told', async ({ box }) => {
  await history(box);
  expect(await consoleOf(box).rollbacks.counts.query()).toEqual({
    total: 8,
    latestOnly: false,
    groups: [
      { tool: null, cause: 'format', count: 5, recovered: 0, falseDuplicates: 0 },
      { tool: 'scrape', cause: 'tool_error', count: 1, recovered: 0, falseDuplicates: 0 },
      { tool: 'search', cause: 'duplicate', count: 1, recovered: 1, falseDuplicates: 1 },
      { tool: null, cause: 'tool_error', count: 1, recovered: 0, falseDuplicates: 0 },
    ],
  });
});
