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

const [rootId, childId] = [hex(1), hex(2)];
const decimal = (id) => BigInt(`0x${id}`).toString();
const printed = [
  {
    name: 'span 1',
    context: { trace_id: `0x${traceId}`, span_id: `0x${rootId}` },
    kind: 'SpanKind.SERVER',
    parent_id: null,
    start_time: '2026-04-30T15:17:33.000000001+02:00',
    end_time: '2026-04-30 13:17:34',
    attributes: { big: '9007199254740993' },
  },
  {
    name: 'span 2',
    context: { trace_id: `0x${traceId}`, span_id: `0x${childId}` },
    parent_id: `0x${rootId}`,
    start_time: 1777555053002,
    end_time: 1777555054.5,
    status: { status_code: 'ERROR' },
    resource: { attributes: { 'service.name': 'agent' } },
  },
];

test.for([
  ['one request', whole],
  ['decimal ids', whole.replace(/(?<=Id":")[0-9a-f]+/g, decimal)],
  ["Python's printed spans", printed.map((span) => JSON.stringify(span)).join('\n')],
  [
    'spans whose ids are integers',
    JSON.stringify({ spans: printed }).replace(/"0x(\w+)"/g, (_, id) => decimal(id)),
  ],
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

test("Jaeger's download keeps its services, parents, errors and logs", async ({ box }) => {
  const tags = (fields) => Object.entries(fields).map(([key, value]) => ({ key, value }));
  const [traceID, startTime] = ['abc', 1777555053000001];
  const spans = [
    { traceID, spanID: '1', operationName: 'ask', startTime, duration: 1000, processID: 'p1' },
    {
      traceID,
      spanID: '2',
      operationName: 'call',
      references: [{ refType: 'CHILD_OF', traceID, spanID: '1' }],
      startTime: startTime + 1,
      duration: 500,
      processID: 'p2',
      tags: tags({ error: true, 'gen_ai.usage.input_tokens': 7, api_key: 'sk-1' }),
      logs: [{ timestamp: startTime, fields: tags({ event: 'exception', 'exception.message': 'Refused' }) }],
    },
    { traceID, spanID: '3', operationName: 'timeless' },
  ];
  const processes = { p1: { serviceName: 'agent' }, p2: { serviceName: 'model' } };
  const { summary } = await upload(box, JSON.stringify({ data: [{ traceID, spans, processes }] }));
  expect(summary).toMatch(/^2 spans in 1 trace. Skipped 1 span.*startTimeUnixNano/);

  const [root, child] = await box.list(`/traces/${hex(0xabc, 32)}/spans`);
  expect(root).toMatchObject({ name: 'ask', service: 'agent', durationMs: 1, parentId: null });
  expect(child).toMatchObject({ service: 'model', parentId: root.id, error: 'Refused', inputTokens: 7 });
  expect((await box.get(`/spans/${child.id}`)).contents.attributes.api_key).toBe('[masked]');
});

test('nested attributes and the columns of a table are read under their dotted names', async ({ box }) => {
  const row = {
    'context.trace_id': traceId,
    'context.span_id': rootId,
    start_time: 1777555053000,
    end_time: 1777555054000,
    'attributes.llm.token_count.prompt': 5,
    attributes: {
      llm: { input_messages: [{ message: { role: 'user', content: 'Hi' } }] },
      secret: { a: 'b' },
    },
  };
  await upload(box, JSON.stringify([row]));
  expect(await box.get(`/spans/${traceId}-${rootId}`)).toMatchObject({
    inputTokens: 5,
    durationMs: 1000,
    contents: { input: [{ role: 'user', text: 'Hi' }], attributes: { secret: '[masked]' } },
  });
});

test("Claude Code's count of input takes in its cache, and no other program's is read so", async ({
  box,
}) => {
  const attributes = {
    input_tokens: 10,
    cache_read_tokens: 3000,
    cache_creation_tokens: 5,
    output_tokens: 20,
  };
  await upload(
    box,
    text(request([span(1, { name: 'claude_code.llm_request', attributes }), span(2, { attributes })])),
  );
  expect(await Promise.all([rootId, childId].map((id) => box.get(`/spans/${traceId}-${id}`)))).toMatchObject([
    { kind: 'model', inputTokens: 3015, cachedInputTokens: 3000, outputTokens: 20 },
    { kind: 'other', inputTokens: null, cachedInputTokens: null, outputTokens: null },
  ]);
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
