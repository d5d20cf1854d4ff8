import { expect } from 'vitest';
import { test } from '../../testing/box';
import { hex, postSpans, span, traceId } from './testing/otlp';

async function pageThrough(box, path) {
  const items = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await box.get(path + (cursor && `&cursor=${cursor}`));
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

test('5,000 spans load in one light answer, and a 5 MB value only on demand', async ({ box }) => {
  const large = 'word '.repeat(1_000_000);
  await postSpans(box, [span(1, { attributes: { 'output.value': large } })]);
  await postSpans(
    box,
    Array.from({ length: 4999 }, (_, index) => span(index + 2, { parent: index + 1 })),
  );

  const { items, nextCursor } = await box.get(`/traces/${traceId}/spans?limit=5000`);
  expect([items.length, nextCursor]).toEqual([5000, null]);
  expect(JSON.stringify(items)).not.toContain('word');
  expect(items[0].contentBytes).toBeGreaterThan(large.length);

  const glance = await box.get(`/spans/${items[0].id}`);
  expect(glance.contents.clipped).toEqual(['output', 'attributes']);
  expect(JSON.stringify(glance).length).toBeLessThan(50_000);
  const { contents } = await box.get(`/spans/${items[0].id}?whole=output`);
  expect([contents.output[0].text === large, contents.clipped]).toEqual([true, ['attributes']]);
});

test('paging loses no span and no trace among those of one instant', async ({ box }) => {
  const numbers = [1, 2, 3, 4, 5];
  const startTimeUnixNano = span(1).startTimeUnixNano;
  await postSpans(
    box,
    numbers.flatMap((id) => [span(id, { startTimeUnixNano }), span(1, { traceId: hex(id, 32) })]),
  );

  const spans = await pageThrough(box, `/traces/${traceId}/spans?limit=2`);
  expect(spans.map(({ name }) => name)).toEqual(numbers.map((id) => `span ${id}`));
  const traces = await pageThrough(box, '/traces?limit=2');
  expect(traces.map(({ id }) => id)).toEqual([traceId, ...numbers.map((id) => hex(id, 32)).reverse()]);
  await expect(box.get('/traces?cursor=x')).rejects.toMatchObject({ code: 'invalid' });
});

test('traces are found by name and by failure', async ({ box }) => {
  await postSpans(box, [
    span(1, { name: '100% done' }),
    span(1, { traceId: hex(1, 32), status: { code: 2 } }),
  ]);
  expect(await box.list('/traces?q=%25')).toMatchObject([{ id: traceId }]);
  expect(await box.list('/traces?errors=true')).toMatchObject([{ id: hex(1, 32) }]);
});

test('a span outlives its contents, and what was never there is not found', async ({ box }) => {
  await postSpans(box, [span(1)]);
  await box.db.spanContent.deleteMany();
  expect(await box.get(`/spans/${traceId}-${hex(1)}`)).toMatchObject({ name: 'span 1', contents: null });
  for (const path of ['/spans/x', '/traces/x', '/traces/x/spans', '/attempts/x/spans', '/tasks/x/spans'])
    await expect(box.get(path)).rejects.toMatchObject({ code: 'not_found' });
});
