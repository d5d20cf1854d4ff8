import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { hex, request, span, traceId } from '../../provenance/spans/testing/otlp';
import { consoleOf } from '../../provenance/traces/testing/console';
import { test } from '../../testing/box';

async function upload(box, body) {
  const headers = { authorization: `Bearer ${box.adminToken}` };
  const response = await fetch(`${box.url}/api/v1/sources?name=spans.json`, {
    method: 'POST',
    headers,
    body,
  });
  return response.json();
}

const spans = [
  span(1, { kind: 2, startTimeUnixNano: '1777555053000000001', attributes: { big: 1 } }),
  span(2, { parent: 1, status: { code: 2 } }),
];
const text = (json) => JSON.stringify(json).replace('"intValue":"1"', '"intValue":"9007199254740993"');
const whole = text(request(spans));
const lines = spans.map((span) => text(request([span])));

test.for([
  ['one request', whole],
  [
    'indented, with a byte order mark',
    `\uFEFF${JSON.stringify(JSON.parse(whole), null, 2).replaceAll('\n', '\r\n')}`,
  ],
  ['an array of requests', `[${lines.join(',\n')}]`],
  ['one request to a line, among metrics', `{"resourceMetrics":[]}\r\n${lines.join('\r\n\r\n')}\n`],
  ['gzip', gzipSync(lines.join('\n'))],
  ['base64 ids', whole.replace(/(?<=Id":")[0-9a-f]+/g, (id) => Buffer.from(id, 'hex').toString('base64'))],
  ['upper-case ids', whole.replace(traceId, traceId.toUpperCase())],
  [
    'names of enums',
    whole.replace('"kind":2', '"kind":"SPAN_KIND_SERVER"').replace('"code":2', '"code":"STATUS_CODE_ERROR"'),
  ],
  ['64-bit values as numbers', whole.replace(/(?<=(?:Nano|intValue)":)"(\d+)"/g, '$1')],
  [
    "Tempo's names",
    whole.replace('resourceSpans', 'batches').replace('scopeSpans', 'instrumentationLibrarySpans'),
  ],
  ["a query's answer", `{"trace":${whole}}`],
  [
    'snake case',
    whole.replace(/"\w+":/g, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)),
  ],
])('%s gives the same spans', async ([, body], { box }) => {
  expect(await upload(box, body)).toMatchObject({
    format: 'otlp',
    summary: '2 spans in 1 trace',
    updated: false,
  });
  const [root, child] = await box.list(`/traces/${traceId}/spans`);
  expect(child).toMatchObject({
    id: `${traceId}-${hex(2)}`,
    parentId: root.id,
    status: 'error',
    service: 'agent',
  });
  expect(await box.get(`/spans/${root.id}`)).toMatchObject({
    startTimeUnixNano: '1777555053000000001',
    contents: { otelKind: 'server', attributes: { big: '9007199254740993' } },
  });
});

test('text that looks like a long number stays as it is', async ({ box }) => {
  const quoted = '{"intValue":12345678901234567890}';
  await upload(box, JSON.stringify(request([span(1, { attributes: { quoted } })])));
  expect((await box.get(`/spans/${traceId}-${hex(1)}`)).contents.attributes).toEqual({ quoted });
});

test('a file that is imported again adds only what is new, and a bad span is named', async ({ box }) => {
  await upload(box, lines[0]);
  expect(await upload(box, lines[0])).toMatchObject({ summary: '1 span in 1 trace, 0 new', updated: true });
  expect((await upload(box, text(request([...spans, span(3, { spanId: '' })])))).summary).toBe(
    '2 spans in 1 trace, 1 new. Skipped 1 span. Span number 3 is not valid: spanId: Must not be empty or zero.',
  );
});

test('an import is found by its file, and removing it leaves other traces alone', async ({ box }) => {
  const { traces } = consoleOf(box);
  const otherId = 'cd'.repeat(16);
  await upload(box, whole);
  await box.advance(1000);
  await upload(box, `${whole}\n${lines[0].replace(traceId, otherId)}`);

  const { items } = await traces.imports.query();
  expect(items).toMatchObject([
    { fileName: 'spans.json', traces: 1, spans: 1 },
    { fileName: 'spans.json', traces: 1, spans: 2 },
  ]);
  expect(await box.list('/traces?q=spans.json')).toHaveLength(2);

  const first = { fileName: 'spans.json', importedAt: items[1].importedAt };
  expect(await traces.removeImport.mutate(first)).toEqual({ traces: 1 });
  expect(await box.list('/traces')).toMatchObject([{ id: otherId }]);
  expect(await box.db.span.count()).toBe(1);
  await expect(traces.removeImport.mutate(first)).rejects.toMatchObject({ data: { httpStatus: 404 } });
});

const fortyMillionResources = Buffer.concat([
  gzipSync('{"resourceSpans":['),
  ...Array(40).fill(gzipSync('{},'.repeat(1_000_000))),
  gzipSync('{}]}'),
]);

test.for([
  ['The file is cut off', whole.slice(0, -20)],
  ['Line 2 is cut off', lines.join('\n').slice(0, -20)],
  ['cut off or is not gzip', gzipSync(whole).subarray(0, -20)],
  ['once decompressed', Buffer.concat(Array(4000).fill(gzipSync(Buffer.alloc(2 ** 20))))],
  ['over 100 times its size', fortyMillionResources],
  ['objects and lists', `{"resourceSpans":[${'{},'.repeat(2_000_000)}{}]}`],
  ['objects and lists', `{"resourceSpans":[]}\n${`[${'{},'.repeat(100_000)}{}]\n`.repeat(20)}`],
  ['200,000 requests', `{"resourceSpans":[]}\n${'{}\n'.repeat(200_000)}`],
  ['not valid UTF-8', Buffer.from(whole.replace('span 1', 'Café'), 'latin1')],
  ['cycle', text(request([span(9), span(1, { parent: 2 }), span(2, { parent: 1 })]))],
  ['no OTLP spans', '{"resourceLogs":[]}'],
])('a file is refused whole: %s', async ([cause, body], { box }) => {
  expect((await upload(box, body)).detail).toContain(cause);
  expect(await box.db.spanTrace.count()).toBe(0);
});
