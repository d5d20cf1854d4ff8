import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../../testing/box';
import { hex, postBytes, postSpans, request, span, tokens, traceId } from './testing/otlp';

test('a repeated span is stored and counted once', async ({ box }) => {
  const spans = [span(1), span(2, { parent: 1, attributes: tokens(10, 2), status: { code: 2 } })];
  const answers = await Promise.all(
    [spans, spans, [...spans, ...spans]].map((batch) => postSpans(box, batch)),
  );
  expect(answers).toEqual(Array(3).fill({ status: 200, body: {} }));
  expect(await box.list('/traces')).toMatchObject([
    { spanCount: 2, errorCount: 1, inputTokens: 10, outputTokens: 2, durationMs: 1001, service: 'agent' },
  ]);
});

test('a trace is named after its earliest span until its root arrives', async ({ box }) => {
  await postSpans(box, [span(3, { parent: 9 }), span(2, { parent: 9 })]);
  expect((await box.get(`/traces/${traceId}`)).name).toBe('span 2');
  await postSpans(box, [span(9)]);
  await postSpans(box, [span(1, { parent: 8 })]);
  expect((await box.get(`/traces/${traceId}`)).name).toBe('span 9');
});

test('only the innermost report of tokens counts, in whatever order and batches spans arrive', async ({
  box,
}) => {
  const nodes = fc.array(fc.record({ up: fc.nat(), input: fc.nat(2), batch: fc.nat(3) }), {
    minLength: 1,
    maxLength: 12,
  });
  let traces = 0;
  await fc.assert(
    fc.asyncProperty(nodes, async (drawn) => {
      const traceId = hex(++traces, 32);
      const tree = drawn.map((node, index) => ({ ...node, id: index + 1, parent: node.up % (index + 1) }));
      for (const batch of [0, 1, 2, 3]) {
        const spans = tree.filter((node) => node.batch === batch);
        await postSpans(
          box,
          spans.map(({ id, parent, input }) => span(id, { traceId, parent, attributes: tokens(input, 0) })),
        );
      }

      const below = ({ id }) => tree.some((node) => node.parent === id && (node.input > 0 || below(node)));
      expect((await box.list(`/traces/${traceId}/spans`)).map((span) => span.tokensBelow)).toEqual(
        tree.map(below),
      );
      expect((await box.get(`/traces/${traceId}`)).inputTokens).toBe(
        tree.reduce((sum, node) => sum + (below(node) ? 0 : node.input), 0),
      );
    }),
    { numRuns: 25 },
  );
});

test('a parent cycle is refused, also when it closes in a later request', async ({ box }) => {
  const ring = Array.from({ length: 5000 }, (_, index) =>
    span(index + 1, { parent: ((index + 1) % 5000) + 1 }),
  );
  expect(await postSpans(box, ring)).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('cycle') },
  });
  expect(await box.db.spanTrace.count()).toBe(0);

  await postSpans(box, [span(1, { parent: 2 }), span(2, { parent: 3 })]);
  const { body } = await postSpans(box, [
    span(3, { parent: 1 }),
    span(4, { parent: 4 }),
    span(5, { parent: 1 }),
  ]);
  expect(body.partialSuccess.rejectedSpans).toBe('2');
  expect((await box.list(`/traces/${traceId}/spans`)).map(({ name }) => name)).toEqual([
    'span 1',
    'span 2',
    'span 5',
  ]);
});

test('secrets are masked and NUL is replaced, wherever they stand', async ({ box }) => {
  const { token } = await box.post('/tokens', { name: 'ana', role: 'viewer' });
  const leak = `${'x'.repeat(70)} ${token} ${box.adminToken} \0 ${'y'.repeat(200)}`;
  const leaky = span(1, {
    name: leak,
    attributes: { [leak]: leak, 'gen_ai.request.model': leak },
    status: { code: 2, message: leak },
    events: [{ name: leak }],
  });
  expect((await postBytes(box, JSON.stringify(request([leaky], { 'service.name': leak })))).status).toBe(200);

  const rows = await box.db.$queryRaw`
    SELECT row::text FROM span row UNION ALL SELECT row::text FROM span_content row
    UNION ALL SELECT row::text FROM span_resource row UNION ALL SELECT row::text FROM span_trace row`;
  expect(rows).toHaveLength(4);
  for (const { row } of rows) {
    expect(row).toContain('[masked] [masked] \uFFFD');
    expect(row).not.toMatch(/sbx_|the-admin/);
  }
});
