import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../../testing/box';
import { hex, postSpans, span, tokens, traceId } from './testing/otlp';

const running = (id, fields) => span(id, { endTimeUnixNano: '0', ...fields });

test('in whatever order and batches its copies come, a span ends once and its totals are right', async ({
  box,
}) => {
  const copies = [
    running(1, { attributes: tokens(50, 5) }),
    span(1, { name: 'the root', attributes: tokens(100, 10) }),
    running(2, { parent: 1, status: { code: 2 } }),
    running(2, { parent: 1, attributes: tokens(7, 1) }),
    span(2, { parent: 1, attributes: tokens(30, 3), status: { code: 2 } }),
  ];
  const orders = fc.shuffledSubarray([...copies, ...copies], { minLength: 10 });
  let number = 0;
  await fc.assert(
    fc.asyncProperty(orders, fc.integer({ min: 1, max: 4 }), async (order, size) => {
      const id = hex(++number, 32);
      const left = order.map((copy) => ({ ...copy, traceId: id }));
      while (left.length > 0) await postSpans(box, left.splice(0, size));
      expect(await box.get(`/traces/${id}`)).toMatchObject({
        name: 'the root',
        spanCount: 2,
        errorCount: 1,
        inputTokens: 30,
        outputTokens: 3,
        durationMs: 1001,
      });
      expect((await box.list(`/traces/${id}/spans`)).map((span) => span.running)).toEqual([false, false]);
    }),
    { seed: 1, numRuns: 10 },
  );
});

test('only its sender replaces a running span', async ({ box }) => {
  const [, daemon] = [await box.tasks(2), await box.daemon()];
  const [mine, theirs] = [await box.claim(daemon), await box.claim(daemon)];
  const tokenOf = async (name) => (await box.post('/tokens', { name, role: 'daemon' })).token;
  const pairs = [
    [mine.token, theirs.token],
    [await tokenOf('one'), await tokenOf('other')],
  ];
  for (const [index, [own, other]] of pairs.entries()) {
    await postSpans(box, [running(index + 1)], own);
    expect((await postSpans(box, [span(index + 1, { name: 'forged' })], other)).status).toBe(403);
    await postSpans(box, [span(index + 1, { name: 'ended' })], own);
    expect(await box.get(`/spans/${traceId}-${hex(index + 1)}`)).toMatchObject({
      name: 'ended',
      running: false,
    });
  }
});
