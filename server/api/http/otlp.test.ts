import { gzipSync } from 'node:zlib';
import { ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BasicTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import protobuf from 'protobufjs';
import { describe, expect } from 'vitest';
import { hex, postBytes, postSpans, request, span, traceId } from '../../provenance/spans/testing/otlp';
import { test } from '../../testing/box';

const binary = { 'content-type': 'application/x-protobuf' };

/** Protobuf: these bytes as a field of a field of a field…, by their numbers. */
const nested = (numbers, bytes) =>
  numbers.reduceRight(
    (inner, number) =>
      protobuf.Writer.create()
        .uint32((number << 3) | 2)
        .bytes(inner)
        .finish(),
    bytes,
  );

describe.each([
  ['protobuf', ProtobufExporter, 'none'],
  ['protobuf', ProtobufExporter, 'gzip'],
  ['JSON', JsonExporter, 'none'],
  ['JSON', JsonExporter, 'gzip'],
])('the official exporter of %s', (_, Exporter, compression) => {
  test(`is understood with compression ${compression}`, async ({ box }) => {
    const headers = { authorization: `Bearer ${box.adminToken}` };
    const exporter = new Exporter({
      url: `${box.url}/v1/traces`,
      headers,
      compression,
      timeoutMillis: 60_000,
    });
    const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
    const tracer = provider.getTracer('research', '1.2');
    const root = tracer.startSpan('run', { attributes: { 'gen_ai.operation.name': 'invoke_agent' } });
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': 'small',
      'gen_ai.usage.input_tokens': 12,
      'gen_ai.usage.output_tokens': 0,
      'gen_ai.input.messages': '[{"role":"user","parts":[{"type":"text","content":"Größe?"}]}]',
      odd: [0.5, -3],
      streamed: false,
      empty: '',
    };
    const startTime = [root.startTime[0] + 1, 123_456_789];
    const links = [{ context: root.spanContext() }];
    const chat = tracer.startSpan(
      'chat',
      { attributes, startTime, links },
      trace.setSpan(ROOT_CONTEXT, root),
    );
    chat.recordException(new Error('Overloaded'));
    chat.setStatus({ code: SpanStatusCode.ERROR }).end([startTime[0] + 2, startTime[1]]);
    root.end();
    await provider.forceFlush();
    await provider.shutdown();

    const { traceId } = root.spanContext();
    expect(await box.list('/traces')).toMatchObject([
      { id: traceId, name: 'run', spanCount: 2, errorCount: 1, inputTokens: 12 },
    ]);
    const [agent, model] = await box.list(`/traces/${traceId}/spans`);
    expect(agent).toMatchObject({ kind: 'agent', parentId: null, status: 'unset' });
    expect(await box.get(`/spans/${model.id}`)).toMatchObject({
      parentId: agent.id,
      kind: 'model',
      model: 'small',
      provider: 'openai',
      outputTokens: 0,
      error: 'Overloaded',
      durationMs: 2000,
      startTimeUnixNano: startTime.join(''),
      contents: {
        input: [{ role: 'user', text: 'Größe?' }],
        attributes,
        events: [{ name: 'exception' }],
        links: [{ id: agent.id }],
        library: 'research 1.2',
        otelKind: 'internal',
        resource: { 'telemetry.sdk.language': 'nodejs' },
      },
    });
  });
});

test('an empty request succeeds, and is answered in its own type', async ({ box }) => {
  const json = await postBytes(box, '{"unknown":1}', { 'content-type': 'application/json; charset=utf-8' });
  expect([json.status, json.headers.get('content-type'), await json.text()]).toEqual([
    200,
    'application/json',
    '{}',
  ]);
  const proto = await postBytes(box, new Uint8Array(), binary);
  expect([proto.status, proto.headers.get('content-type'), await proto.text()]).toEqual([
    200,
    binary['content-type'],
    '',
  ]);
});

test('errors are google.rpc.Status in the type of the request', async ({ box }) => {
  const denied = await postBytes(box, new Uint8Array(), { ...binary, authorization: '' });
  expect([denied.status, denied.headers.get('content-type')]).toEqual([401, binary['content-type']]);
  const reader = protobuf.Reader.create(new Uint8Array(await denied.arrayBuffer()));
  expect([reader.uint32(), reader.int32(), reader.uint32(), reader.string()]).toEqual([
    1 << 3,
    16,
    (2 << 3) | 2,
    expect.stringContaining('Bearer'),
  ]);

  const cutOff = await postBytes(box, '{"resourceSpans":[');
  expect([cutOff.status, cutOff.headers.get('content-type')]).toEqual([400, 'application/json']);
  expect(await cutOff.json()).toEqual({ code: 3, message: expect.stringContaining('not JSON') });
});

test.for([
  [400, 'protobuf that is cut off', Uint8Array.of(0x0a, 0x05, 0x01), binary],
  [400, 'resources that are no list', '{"resourceSpans":5}', {}],
  [400, 'a body that is not gzip', '{}', { 'content-encoding': 'gzip' }],
  [
    400,
    'JSON that is not UTF-8',
    Buffer.from(JSON.stringify(request([span(1, { name: 'é' })])), 'latin1'),
    {},
  ],
  [400, 'protobuf that is not UTF-8', nested([1, 2, 1, 1], Buffer.of(0xe9)), binary],
  [415, 'another type', '{}', { 'content-type': 'text/plain' }],
  [415, 'another compression', '{}', { 'content-encoding': 'zstd' }],
  [413, 'a large body', ' '.repeat(9 * 2 ** 20), {}],
  [
    413,
    'a gzip bomb',
    Buffer.concat(Array(4000).fill(gzipSync(Buffer.alloc(2 ** 20)))),
    { 'content-encoding': 'gzip' },
  ],
  [413, 'a flood of empty spans', JSON.stringify(request(Array(200_001).fill({}))), {}],
  [400, 'thousands of broken spans', JSON.stringify(request([span(1), ...Array(2000).fill({})])), {}],
])('%i for %s', async ([status, , body, headers], { box }) => {
  expect((await postBytes(box, body, headers)).status).toBe(status);
  expect(await box.db.span.count()).toBe(0);
});

const empties = (number) => Buffer.alloc(4_000_000, Buffer.of((number << 3) | 2, 0));
const emptyObjects = `[${'{},'.repeat(2_000_000)}{}]`;

test.for([
  ['resources', `{"resourceSpans":${emptyObjects}}`, {}],
  ['attributes', `{"resourceSpans":[{"resource":{"attributes":${emptyObjects}}}]}`, {}],
  ['values of an unknown field', `{"other":${emptyObjects}}`, {}],
  ['resources in protobuf', empties(1), binary],
  ['attributes in protobuf', nested([1, 2, 2], empties(9)), binary],
  ['values of a list in protobuf', nested([1, 2, 2, 9, 2, 5], empties(1)), binary],
])('millions of empty %s are refused before they are decoded', async ([, body, headers], { box }) => {
  const response = await postBytes(box, gzipSync(body), { ...headers, 'content-encoding': 'gzip' });
  expect([response.status, await response.text()]).toEqual([
    413,
    expect.stringContaining('objects and lists'),
  ]);
});

test('64-bit values that are written as numbers keep every digit', async ({ box }) => {
  const attributes = { odd: 1, round: 2 };
  const body = JSON.stringify(request([span(1, { startTimeUnixNano: '1777555053000000300', attributes })]))
    .replace('"1777555053000000300"', '1777555053000000300')
    .replace('"intValue":"1"', '"intValue":1234567890123456789')
    .replace('"intValue":"2"', '"intValue":1234567890123456800');
  await postBytes(box, body);
  expect(await box.get(`/spans/${traceId}-${hex(1)}`)).toMatchObject({
    startTimeUnixNano: '1777555053000000300',
    contents: { attributes: { odd: '1234567890123456789', round: '1234567890123456800' } },
  });
});

test("a long number in a span's messages is shown with every digit", async ({ box }) => {
  const call = '{"type":"tool_call","name":"get","arguments":{"id":1234567890123456789}}';
  await postSpans(box, [span(1, { attributes: { 'gen_ai.input.messages': `[{"parts":[${call}]}]` } })]);
  expect((await box.get(`/spans/${traceId}-${hex(1)}`)).contents.input).toMatchObject([
    { tool: 'get', text: '{"id":"1234567890123456789"}' },
  ]);
});

test('an attribute whose name says that it is a secret is masked', async ({ box }) => {
  const secrets = [
    'http.request.header.authorization',
    'http.request.header.x-api-key',
    'OPENAI_API_KEY',
    'db.password',
  ];
  const others = { 'gen_ai.usage.input_tokens': 5, 'gen_ai.request.max_token': 9, 'cache.key': 'a' };
  const each = (value) => Object.fromEntries(secrets.map((name) => [name, value]));
  await postSpans(box, [span(1, { attributes: { ...each('hunter2'), ...others } })]);
  expect((await box.get(`/spans/${traceId}-${hex(1)}`)).contents.attributes).toEqual({
    ...each('[masked]'),
    ...others,
  });
});

test('a bad span is rejected alone', async ({ box }) => {
  let deep = { stringValue: 'x' };
  for (let depth = 0; depth < 100; depth++) deep = { arrayValue: { values: [deep] } };
  const bad = [
    span(2, { spanId: 'xyz' }),
    span(3, { traceId: hex(0, 32) }),
    span(4, { startTimeUnixNano: '18446744073709551615' }),
    { ...span(5), attributes: [{ key: 'deep', value: deep }] },
    null,
  ];
  expect(await postSpans(box, [span(1), ...bad])).toEqual({
    status: 200,
    body: {
      partialSuccess: {
        rejectedSpans: '5',
        errorMessage: 'Rejected 5 spans. Span number 2 is not valid: spanId: Must be 16 hex digits.',
      },
    },
  });
  expect(await box.list(`/traces/${traceId}/spans`)).toMatchObject([{ name: 'span 1' }]);
});

test('a viewer may not send spans', async ({ box }) => {
  const { token } = await box.post('/tokens', { name: 'ana', role: 'viewer' });
  expect(await postSpans(box, [span(1)], token)).toMatchObject({ status: 403, body: { code: 7 } });
});
