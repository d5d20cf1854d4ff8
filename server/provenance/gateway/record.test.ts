import { expect } from 'vitest';
import { eventData } from '../../model/event';
import { startAgent } from './testing/agent';
import { keyed, test, upstreamKey } from './testing/fixtures';
import { toEvents } from './testing/protocols';

const said = (role, text, tool = null) => ({ role, tool, text });
const contentsOf = async (box, agent) =>
  (await box.get(`/spans/${(await agent.calls())[0].spanId}`)).contents;

test('a call is an event and a span under its attempt, and counts as progress', async ({ agent, box }) => {
  await box.advance(20_000);
  const before = box.services.clock.now();
  const { headers } = await agent.ask();

  const [call] = await agent.calls();
  expect(eventData['model.called'].strict().parse(call)).toEqual(call);
  expect(call).toMatchObject({ attemptId: agent.claim.attemptId, spanId: headers.get('signalbox-span') });
  const [, traceId, rootId] = agent.claim.traceparent.split('-');
  expect(await box.list(`/tasks/${agent.task.id}/spans`)).toMatchObject([
    {
      id: call.spanId,
      parentId: `${traceId}-${rootId}`,
      name: 'chat mock-1',
      kind: 'model',
      inputTokens: 11,
      durationMs: call.durationMs,
    },
  ]);
  expect((await box.db.attempt.findFirst()).progressAt.getTime()).toBeGreaterThanOrEqual(before.getTime());
});

const conversations = {
  '/v1/chat/completions': [
    {
      messages: [
        { role: 'system', content: 'Be brief' },
        { role: 'user', content: [{ type: 'text', text: 'Weather?' }] },
        {
          role: 'assistant',
          content: null,
          tool_calls: [{ id: '1', function: { name: 'sky', arguments: '{}' } }],
        },
        { role: 'tool', tool_call_id: '1', content: 'Rain' },
      ],
    },
    [
      {
        choices: [
          { index: 0, delta: { tool_calls: [{ index: 0, function: { name: 'wind', arguments: '{"a"' } }] } },
        ],
      },
      { choices: [{ index: 0, delta: { tool_calls: [{ index: 0, function: { arguments: ':1}' } }] } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: 'tool_calls' }] },
    ],
  ],
  '/v1/responses': [
    {
      instructions: 'Be brief',
      input: [
        { role: 'user', content: [{ type: 'input_text', text: 'Weather?' }] },
        { type: 'function_call', call_id: '1', name: 'sky', arguments: '{}' },
        { type: 'function_call_output', call_id: '1', output: 'Rain' },
      ],
    },
    [
      {
        type: 'response.completed',
        response: { output: [{ type: 'function_call', name: 'wind', arguments: '{"a":1}' }] },
      },
    ],
  ],
  '/v1/messages': [
    {
      system: [{ type: 'text', text: 'Be brief' }],
      messages: [
        { role: 'user', content: 'Weather?' },
        { role: 'assistant', content: [{ type: 'tool_use', id: '1', name: 'sky', input: {} }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: '1', content: 'Rain' }] },
      ],
    },
    [
      { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', name: 'wind', input: {} } },
      { type: 'content_block_delta', index: 0, delta: { partial_json: '{"a"' } },
      { type: 'content_block_delta', index: 0, delta: { partial_json: ':1}' } },
      { type: 'message_stop' },
    ],
  ],
};

test.for(Object.keys(conversations))(
  'a use of tools on %s reads as a conversation',
  async (path, { agent, upstream, box }) => {
    const [request, events] = conversations[path];
    upstream.plan((call) => call.send(200, toEvents(...events), { 'content-type': 'text/event-stream' }));
    await agent.ask({}, { path, body: JSON.stringify({ ...request, temperature: 0.5 }) });

    expect(await contentsOf(box, agent)).toMatchObject({
      input: [
        said('system', 'Be brief'),
        said('user', 'Weather?'),
        said('assistant', '{}', 'sky'),
        said('tool', 'Rain'),
      ],
      output: [said('assistant', '{"a":1}', 'wind')],
      attributes: { 'signalbox.request': '{"temperature":0.5}' },
    });
    expect(await agent.calls()).toMatchObject([{ error: null, request: 'Rain', response: 'wind({"a":1})' }]);
  },
);

test.for([
  ['no JSON', 'Hello'],
  ['nothing', ''],
  ['the wrong shapes', '{"model": 5, "messages": [null, 1, {"role": []}], "system": {}}'],
  [
    'what PostgreSQL cannot store',
    '{"model": "\\u0000", "messages": [{"role": "user", "content": "\\u0000\\ud800"}]}',
  ],
  [
    'quotes and backslashes',
    JSON.stringify({ model: "a'); --\\", messages: [{ role: 'user', content: "\\' $1" }] }),
  ],
  ['deep nesting', `{"messages": [{"role": "user", "content": ${'['.repeat(50_000)}${']'.repeat(50_000)}}]}`],
])('a body of %s passes both ways and is recorded', async ([, body], { agent, upstream, box }) => {
  upstream.plan((call) => call.send(200, body));

  expect(await agent.ask({}, { body })).toMatchObject({ status: 200, body });
  expect(upstream.calls[0].body).toBe(body);
  expect(await contentsOf(box, agent)).toMatchObject({ attributes: { 'signalbox.decision': 'fresh' } });
});

test('no secret is stored, and a replay is exact all the same', async ({ agent, upstream, box }) => {
  const secrets = `${agent.claim.token} and ${upstreamKey}. `.repeat(100);
  upstream.plan((call) =>
    call.send(200, { choices: [{ message: { role: 'assistant', content: secrets } }] }),
  );
  const { body } = await agent.ask(keyed('a'), { prompt: secrets });

  expect(body).toContain(agent.claim.token);
  expect(await agent.ask(keyed('a'), { prompt: secrets })).toMatchObject({ decision: 'replayed', body });
  const [{ stored }] = await box.db.$queryRaw`
    SELECT concat((SELECT json_agg(t) FROM model_call t), (SELECT json_agg(t) FROM model_excerpt t),
      (SELECT json_agg(t) FROM span_content t), (SELECT json_agg(t) FROM event t), (SELECT json_agg(t) FROM text_piece t),
      (SELECT json_agg(encode(sealed, 'escape')) FROM model_chunk)) AS stored`;
  expect(stored).toContain('[masked] and [masked]');
  expect(stored).not.toMatch(new RegExp(`${agent.claim.token}|${upstreamKey}`));
});

test('an attached file is not kept whole', async ({ agent, box }) => {
  const image_url = { url: `data:image/png;base64,${'QUJD'.repeat(2 ** 21)}` };
  await agent.ask(
    {},
    {
      prompt: [
        { type: 'text', text: 'What is this?' },
        { type: 'image_url', image_url },
      ],
    },
  );

  const [span] = await box.list(`/tasks/${agent.task.id}/spans`);
  expect(span.contentBytes).toBeLessThan(2000);
  expect(await box.db.textPiece.count()).toBeLessThan(2);
  expect(await agent.calls()).toMatchObject([{ request: 'What is this?\n[image_url]' }]);
});

test("replay state goes with the attempt, and the words of a call with its span's contents", async ({
  agent,
  box,
}) => {
  await agent.ask(keyed('a'));
  await box.sweep();
  expect(await agent.ask(keyed('a'))).toMatchObject({ decision: 'replayed' });

  await box.end(agent.claim, 'complete');
  await box.sweep();
  expect([await box.db.modelCall.count(), await box.db.modelChunk.count()]).toEqual([0, 0]);
  expect((await agent.calls())[0].request).toBe('Hello');

  await box.db.spanContent.deleteMany();
  expect((await agent.calls())[0]).toMatchObject({ model: 'mock-1', inputTokens: 11 });
  expect(JSON.stringify(await agent.calls())).not.toMatch(/Hello|Answer number/);
});

test("a brief's totals count each sample once", async ({ box, upstream }) => {
  const tasks = ['One', 'Two'].map((title) => ({ title, queue: 'work' }));
  const brief = await box.post('/briefs', { title: 'A brief', body: 'Do it', tasks });
  const [proxied, direct] = [await startAgent(box, brief.tasks[0]), await startAgent(box, brief.tasks[1])];
  async function report({ claim }, spanId, intValue) {
    const attributes = [
      { key: 'gen_ai.request.model', value: { stringValue: 'mock-1' } },
      { key: 'gen_ai.usage.input_tokens', value: { intValue } },
    ];
    const times = { startTimeUnixNano: '1000000', endTimeUnixNano: '2000000' };
    const spans = [{ traceId: claim.traceparent.split('-')[1], spanId, name: 'chat', attributes, ...times }];
    const { status } = await fetch(`${box.url}/v1/traces`, {
      method: 'POST',
      headers: { authorization: `Bearer ${claim.token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }),
    });
    expect(status).toBe(200);
  }

  const [ownSpan, traceId] = ['a'.repeat(16), proxied.claim.traceparent.split('-')[1]];
  await proxied.ask({ ...keyed('a'), traceparent: `00-${traceId}-${ownSpan}-01` });
  await report(proxied, ownSpan, 11);
  await proxied.ask(keyed('a'));
  await proxied.ask({}, { prompt: 'Other' });
  await report(proxied, 'b'.repeat(16), 11);
  upstream.plan(
    (call) => call.send(200, {}),
    (call) => call.send(500, {}),
  );
  await proxied.ask();
  await proxied.ask();
  await report(direct, 'c'.repeat(16), 100);

  expect((await box.get(`/spans/${(await proxied.calls())[0].spanId}`)).parentId).toBe(
    `${traceId}-${ownSpan}`,
  );
  expect((await box.read(brief)).usage).toMatchObject({
    calls: 6,
    reusedCalls: 1,
    uncountedCalls: 1,
    inputTokens: 122,
    outputTokens: 14,
  });
});
