import { request } from 'node:http';
import { describe, expect, test as pure } from 'vitest';
import { basesOf } from './bases';
import { test, upstreamKey } from './testing/fixtures';
import { protocols, toEvents } from './testing/protocols';

const eventStream = { 'content-type': 'text/event-stream' };

pure.for([
  ['https://api.openai.com', 'openai', '/v1'],
  ['https://api.openai.com/v1', 'openai', ''],
  ['https://openrouter.ai/api', 'openai', '/v1'],
  ['https://generativelanguage.googleapis.com/v1beta/openai', 'openai', ''],
  ['https://open.bigmodel.cn/api/paas/v4', 'openai', ''],
  ['https://v1.example.com', 'openai', '/v1'],
  ['https://api.anthropic.com', 'anthropic', '/v1'],
  ['https://gateway.ai.cloudflare.com/v1/account/name/anthropic', 'anthropic', '/v1'],
  ['https://generativelanguage.googleapis.com', 'gemini', '/v1beta'],
  ['https://generativelanguage.googleapis.com/v1beta', 'gemini', ''],
])('%s, for %s, has %j added', ([url, family, added]) => {
  expect(basesOf(url, family)[0]).toBe(url + added);
});

describe.for([
  ['/v1beta/openai/', '/v1beta/openai', 1],
  ['/inference', '/inference', 2],
  ['/v2/team', '/v2/team/v1', 2],
])('an upstream at %s', ([path, served, firstTries]) => {
  test.override({
    environment: ({ upstream }, use) => use({ SIGNALBOX_UPSTREAM_MOCK_URL: upstream.url + path }),
  });

  test(`is found at ${served}, with or without the client's /v1`, async ({ agent, upstream }) => {
    upstream.otherwise = (call) =>
      call.url === `${served}/chat/completions`
        ? call.answer()
        : call.send(404, { error: { message: 'No' } });
    expect(await agent.ask()).toMatchObject({ status: 200 });
    expect(await agent.ask({}, { path: '/chat/completions' })).toMatchObject({ status: 200 });
    expect(await agent.ask({}, { path: '/responses' })).toMatchObject({ status: 404 });
    expect(upstream.calls).toHaveLength(firstTries + 2);
  });
});

test("the SDKs' other calls pass, and those that cost money are counted", async ({
  agent,
  upstream,
  box,
}) => {
  const { openai, anthropic } = agent.sdks({ maxRetries: 0 });
  upstream.otherwise = (call) => call.send(200, { output: [], usage: { input_tokens: 5, output_tokens: 2 } });
  await openai.responses.compact({ model: 'mock-1', input: 'Hello' });
  await openai.models.retrieve('meta-llama/Llama-3.3:free');
  await anthropic.models.retrieve('mock-1');
  await anthropic.messages.countTokens({ model: 'mock-1', messages: [] });

  expect(upstream.calls.map(({ method, url }) => `${method} ${url}`)).toEqual([
    'POST /v1/responses/compact',
    'GET /v1/models/meta-llama%2FLlama-3.3:free',
    'GET /v1/models/mock-1',
    'POST /v1/messages/count_tokens',
  ]);
  expect((await box.read(agent.task)).usage).toMatchObject({ calls: 1, inputTokens: 5, outputTokens: 2 });
});

test("a provider's own headers pass both ways", async ({ agent, upstream }) => {
  const sent = { 'x-codex-turn-state': 'a', 'session-id': 'b', 'http-referer': 'c', 'user-agent': 'codex/1' };
  const returned = { 'x-codex-primary-used-percent': '4', 'x-models-etag': 'e', 'cf-ray': 'f' };
  upstream.plan((call) =>
    call.send(200, {}, { ...returned, 'x-accel-redirect': '/a', 'clear-site-data': '"*"' }),
  );
  const withheld = {
    'x-note': `is ${agent.claim.token}`,
    'helicone-target-url': 'g',
    'cf-access-jwt-assertion': 'h',
  };

  const headers = Object.fromEntries((await agent.ask({ ...sent, ...withheld })).headers);
  expect(upstream.calls[0].headers).toMatchObject(sent);
  expect(Object.keys(withheld).filter((name) => name in upstream.calls[0].headers)).toEqual([]);
  expect(headers).toMatchObject(returned);
  expect([headers['x-accel-redirect'], headers['clear-site-data']]).toEqual([undefined, undefined]);
});

test('a WebSocket is turned down with 426', async ({ agent, box, upstream }) => {
  const headers = {
    authorization: `Bearer ${agent.claim.token}`,
    connection: 'Upgrade',
    upgrade: 'websocket',
  };
  const response = await new Promise((resolve) =>
    request(`${box.url}/gateway/mock/v1/responses`, { headers, agent: false }, resolve).end(),
  );
  expect([response.resume().statusCode, upstream.calls]).toEqual([426, []]);
});

test.for([
  ['not at all', '{"stream":true,"seed":12345678901234567890} ', false],
  [
    'not to',
    '{"stream_options": {"include_usage": false}, "stream":true,"seed":12345678901234567890}',
    false,
  ],
  ['to', '{"stream":true,"stream_options":{"include_usage":true},"seed":12345678901234567890}', true],
])('a chat stream is counted if its client asked %s', async ([, body, asked], { agent, upstream }) => {
  const answer = await agent.ask({}, { body });
  expect(answer.body).toBe(protocols.chat.events('Answer number 1', asked).join(''));
  expect(upstream.calls[0].body).toMatch(/^(?!.*false).*12345678901234567890/);
  expect(await agent.calls()).toMatchObject([{ inputTokens: 11, outputTokens: 7 }]);
});

test('an upstream that does not know stream_options gets the request as it came', async ({
  agent,
  upstream,
  box,
}) => {
  upstream.plan((call) => call.send(400, { error: { message: 'Unknown parameter: stream_options' } }));
  expect(await agent.ask({}, { stream: true })).toMatchObject({ status: 200, number: 2 });
  expect(upstream.calls[1].body).not.toContain('stream_options');
  expect(await agent.calls()).toMatchObject([{ error: null, inputTokens: null }]);
  expect((await box.read(agent.task)).usage).toMatchObject({ uncountedCalls: 1, costUsd: null });
});

test('Gemini is served with its key in a header or in the query', async ({ agent, upstream, box }) => {
  const chunk = (text, rest) => ({
    candidates: [{ content: { role: 'model', parts: [{ text }] }, ...rest }],
  });
  const usageMetadata = { promptTokenCount: 11, candidatesTokenCount: 3, thoughtsTokenCount: 4 };
  const chunks = [chunk('Good '), { ...chunk('day', { finishReason: 'STOP' }), usageMetadata }];
  const events = toEvents(...chunks).replaceAll('\n', '\r\n');
  upstream.plan(
    (call) => call.send(200, events, eventStream),
    (call) => call.send(200, chunks),
  );
  const path = '/v1beta/models/gemini-9:streamGenerateContent';
  const body = JSON.stringify({ contents: [{ role: 'user', parts: [{ text: 'Hello' }] }] });
  const { token } = agent.claim;

  const streamed = await agent.ask(
    { authorization: '', 'x-goog-api-key': token },
    { path: `${path}?alt=sse`, body },
  );
  await agent.ask({ authorization: '' }, { path: `${path}?key=${token}`, body });
  expect(streamed.body).toBe(events);
  expect(upstream.calls.map(({ url, headers }) => [url, headers['x-goog-api-key']])).toEqual([
    [`${path}?alt=sse`, upstreamKey],
    [path, upstreamKey],
  ]);
  const call = { model: 'gemini-9', error: null, request: 'Hello', response: 'Good day', outputTokens: 7 };
  expect(await agent.calls()).toMatchObject([call, call]);
  expect((await box.read(agent.task)).usage).toMatchObject({ inputTokens: 22 });
});
