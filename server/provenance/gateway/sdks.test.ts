import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect } from 'vitest';
import { test, upstreamKey, watchForJoin } from './testing/fixtures';
import { protocols } from './testing/protocols';

const counted = { error: null, status: 200, inputTokens: 11, outputTokens: 7 };
const limited = (call) =>
  call.send(429, { error: { type: 'rate_limit_error', message: 'Slow down' } }, { 'retry-after-ms': '1' });
const failing = (call) => call.send(500, { error: { message: 'Oops' } }, { 'retry-after-ms': '1' });

/** A `fetch` whose first request times out as soon as the upstream has it, however slow the machine. */
function timingOut(arrived) {
  let requests = 0;
  return (url, init) => {
    if (requests++ > 0) return fetch(url, init);
    const timeout = new AbortController();
    void arrived.then(() => timeout.abort());
    return fetch(url, { ...init, signal: timeout.signal });
  };
}

describe.for(Object.keys(protocols))('%s', (name) => {
  const { create, textOf, deltaOf, errorEvent, path } = protocols[name];

  async function read(stream, heard = []) {
    for await (const event of await stream) if (deltaOf(event)) heard.push(deltaOf(event));
    return heard.join('');
  }

  describe.for([false, true])('stream: %s', (stream) => {
    const ask = async (sdks) =>
      stream ? read(create(sdks, 'Hello', { stream })) : textOf(await create(sdks, 'Hello'));

    test("a call passes through with the upstream's key, and is in the trace", async ({
      agent,
      upstream,
    }) => {
      expect(await ask(agent.sdks())).toBe('Answer number 1');

      const [{ url, headers }] = upstream.calls;
      expect(url).toBe(path);
      expect(headers.authorization).toBe(`Bearer ${upstreamKey}`);
      expect('anthropic-version' in headers).toBe(name === 'messages');
      expect(JSON.stringify(headers)).not.toContain(agent.claim.token);
      expect(await agent.calls()).toMatchObject([
        {
          ...counted,
          decision: 'fresh',
          model: 'mock-1',
          stream,
          request: 'Hello',
          response: 'Answer number 1',
        },
      ]);
    });

    test('a call that times out in the client is sampled and counted once', async ({
      agent,
      upstream,
      box,
    }) => {
      const held = upstream.hold();
      let joined;
      const arrived = held.then(async () => (joined = await watchForJoin(box)));
      const answer = ask(agent.sdks({ fetch: timingOut(arrived) }));
      await arrived;
      await joined();
      (await held).answer();

      expect(await answer).toBe('Answer number 1');
      expect(upstream.calls).toHaveLength(1);
      const [original, retry] = await agent.calls();
      expect(original).toMatchObject({ ...counted, decision: 'fresh' });
      expect(retry).toMatchObject({
        decision: 'coalesced',
        originalSpanId: original.spanId,
        response: 'Answer number 1',
        inputTokens: 0,
        outputTokens: 0,
      });
    });

    test('a rate limit and a failure are each tried again', async ({ agent, upstream }) => {
      upstream.plan(limited, failing);

      expect(await ask(agent.sdks())).toBe('Answer number 3');
      expect(await agent.calls()).toMatchObject([
        { decision: 'fresh', status: 429, error: '429 Slow down', inputTokens: null },
        { decision: 'fresh', status: 500, error: '500 Oops' },
        { decision: 'fresh', ...counted },
      ]);
    });
  });

  test("the SDK's own timeout is retried into a replay or a join", async ({ agent, upstream }) => {
    const held = upstream.hold();
    const marks = [];
    const watched = (url, init) => {
      marks.push(new Headers(init.headers).get('x-stainless-retry-count'));
      if (marks.length === 2) void held.then((call) => call.answer());
      return fetch(url, init);
    };
    const sdks = agent.sdks({ timeout: 1000, maxRetries: 10, fetch: watched });

    expect(textOf(await create(sdks, 'Hello'))).toBe('Answer number 1');
    expect(marks.slice(0, 2)).toEqual(['0', '1']);
    expect(upstream.calls).toHaveLength(1);
  });

  test('a plain answer that is cut off is tried again', async ({ agent, upstream }) => {
    upstream.plan(({ response, cut }) => response.write('{"choices": [', cut));

    expect(textOf(await create(agent.sdks(), 'Hello'))).toBe('Answer number 2');
    expect(await agent.calls()).toMatchObject([
      { status: 502, error: expect.stringContaining('connection') },
      counted,
    ]);
  });

  test.for([
    ['is cut off', (call) => call.cut(), /terminated|connection/i, /broke off.*connection/],
    [
      'ends early',
      (call) => call.response.end(),
      /terminated|connection/i,
      /broke off.*before its last event/,
    ],
    ['reports an error', (call) => call.response.end(errorEvent('Overloaded')), /Overloaded/, /^Overloaded$/],
  ])(
    'a stream that %s fails, and is not replayed',
    async ([, breakOff, thrown, recorded], { agent, upstream }) => {
      const [held, heard] = [upstream.hold(), []];
      const failure = read(create(agent.sdks(), 'Hello', { stream: true }), heard).catch((error) => error);
      await (await held).stream();
      await expect.poll(() => heard).toEqual(['Answer']);
      breakOff(await held);
      expect((await failure).message).toMatch(thrown);

      const again = create(
        agent.sdks(),
        'Hello',
        { stream: true },
        { headers: { 'x-stainless-retry-count': '1' } },
      );
      expect(await read(again)).toBe('Answer number 2');
      await expect.poll(agent.calls).toHaveLength(2);
      expect(await agent.calls()).toContainEqual(
        expect.objectContaining({ error: expect.stringMatching(recorded), response: 'Answer' }),
      );
    },
  );

  test("the upstream's error reaches the SDK as it was, and its word on retrying holds", async ({
    agent,
    upstream,
  }) => {
    const error = { type: 'overloaded_error', message: 'Come back later' };
    const headers = {
      'x-should-retry': 'false',
      'retry-after': '7',
      'request-id': 'r1',
      'x-request-id': 'r1',
    };
    upstream.plan((call) => call.send(529, { error }, headers));

    const thrown = await create(agent.sdks(), 'Hello').catch((error) => error);
    expect(thrown).toMatchObject({ status: 529, type: 'overloaded_error', requestID: 'r1' });
    expect(thrown.message).toContain('Come back later');
    expect(thrown.headers.get('retry-after')).toBe('7');
    expect(upstream.calls).toHaveLength(1);
  });

  test('an ended attempt is refused once, in words that the SDK shows', async ({ agent, upstream, box }) => {
    await box.end(agent.claim, 'complete');

    const thrown = await create(agent.sdks(), 'Hello').catch((error) => error);
    expect(thrown).toBeInstanceOf((name === 'messages' ? Anthropic : OpenAI).ConflictError);
    expect(thrown.code ?? thrown.errorCode).toBe('lease_lost');
    expect(thrown.message).toContain('has ended as completed');
    expect(upstream.calls).toEqual([]);
    expect((await box.trace(agent.task)).filter(({ kind }) => kind === 'attempt.refused')).toMatchObject([
      { data: { call: 'gateway' } },
    ]);
  });
});

test('embeddings, token counts and the model list are forwarded', async ({ agent, upstream, box }) => {
  const { openai, anthropic } = agent.sdks();
  const vectors = { data: [{ embedding: [0.25, 0.5] }], usage: { prompt_tokens: 3 } };
  const models = { data: [{ id: 'mock-1' }] };
  upstream.plan(
    ...[vectors, { input_tokens: 5 }, { input_tokens: 6 }, models, models].map(
      (body) => (call) => call.send(200, body),
    ),
  );
  const model = 'mock-1';

  expect(await openai.embeddings.create({ model, input: ['a', 'b'], encoding_format: 'float' })).toEqual(
    vectors,
  );
  expect(await openai.responses.inputTokens.count({ model, input: 'a' })).toEqual({ input_tokens: 5 });
  expect(await anthropic.beta.messages.countTokens({ model, messages: [] })).toEqual({ input_tokens: 6 });
  expect((await openai.models.list()).data).toEqual(models.data);
  expect((await anthropic.models.list({ limit: 1 })).data).toEqual(models.data);

  expect(upstream.calls.at(-1)).toMatchObject({ method: 'GET', url: '/v1/models?limit=1' });
  const calls = await agent.calls();
  expect(calls.map(({ inputTokens }) => inputTokens)).toEqual([3, null, null, null, null]);
  expect(calls[0].request).toBe('a\nb');
  expect(JSON.stringify(await box.get(`/spans/${calls[0].spanId}`))).not.toContain('0.25,');
});
