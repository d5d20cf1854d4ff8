import { describe, expect } from 'vitest';
import { startAgent } from './testing/agent';
import {
  abandon,
  abandonAnswered,
  keyed,
  retry,
  seenAbandoned,
  test,
  watchForJoin,
} from './testing/fixtures';
import { protocols } from './testing/protocols';

const got = (decision, number) => ({ status: 200, decision, number });
const failing = (call) => call.send(500, { error: { message: 'Oops' } });

describe('with a key', () => {
  test('a new key is fresh, and a known one is replayed, quoted or bare', async ({ agent }) => {
    const first = await agent.ask(keyed('a'));
    expect(first).toMatchObject(got('fresh', 1));
    expect(await agent.ask(keyed('b'))).toMatchObject(got('fresh', 2));
    expect(await agent.ask(keyed('"a"'))).toMatchObject({ ...got('replayed', 1), body: first.body });
    expect(await agent.ask({ ...keyed('b'), ...retry() })).toMatchObject(got('replayed', 2));
    expect(await agent.ask({ ...keyed('c'), ...retry() })).toMatchObject(got('fresh', 3));
  });

  test('requests that come at once, to two servers, are sampled once', async ({
    agent,
    upstream,
    twin,
    box,
  }) => {
    const answers = await Promise.all(
      Array.from({ length: 12 }, (_, index) =>
        agent.ask(keyed('a'), { url: index % 2 ? twin.url : box.url }),
      ),
    );
    expect(upstream.calls).toHaveLength(1);
    expect(answers.filter(({ decision }) => decision === 'fresh')).toHaveLength(1);
    expect(new Set(answers.map(({ number }) => number))).toEqual(new Set([1]));
  });

  test('a failure frees the key for the same request only', async ({ agent, upstream }) => {
    upstream.plan(failing);
    await agent.ask(keyed('a'));
    expect(await agent.ask(keyed('a'), { prompt: 'Other' })).toMatchObject({ status: 422 });
    expect(await agent.ask(keyed('a'))).toMatchObject(got('fresh', 2));
    expect(await agent.ask(keyed('a'))).toMatchObject(got('replayed', 2));
  });

  test.for([
    ['body', {}, { prompt: 'Other' }],
    ['path', {}, { path: '/v1/responses' }],
    ['query', {}, { path: '/v1/chat/completions?beta=true' }],
    ['version', { 'anthropic-version': '2023-06-01' }, {}],
    ['beta', { 'anthropic-beta': 'long-context' }, {}],
    ['OpenAI beta', { 'openai-beta': 'responses=v2' }, {}],
  ])(
    'another %s is refused, and without a key is another call',
    async ([, headers, other], { agent, upstream, box }) => {
      await agent.ask(keyed('a'));
      const refused = await agent.ask({ ...keyed('a'), ...headers }, other);
      expect(refused.status).toBe(422);
      expect(JSON.parse(refused.body).error.code).toBe('idempotency_mismatch');

      await abandonAnswered({ agent, upstream, box });
      expect(await agent.ask({ ...retry(), ...headers }, other)).toMatchObject(got('fresh', 3));
    },
  );

  test('its answer never goes to a retry without one', async ({ agent }) => {
    await agent.ask(keyed('a'));
    expect(await agent.ask(retry())).toMatchObject(got('fresh', 2));
  });
});

describe('without a key', () => {
  test('a request that is not marked is fresh, though its body was seen before', async ({ agent }) => {
    expect(await agent.ask()).toMatchObject(got('fresh', 1));
    expect(await agent.ask(retry(0))).toMatchObject(got('fresh', 2));
    expect(await agent.ask(retry('many'))).toMatchObject(got('fresh', 3));
  });

  test('an identical request takes a lost answer once, after any number of delivered ones', async ({
    agent,
    upstream,
    box,
  }) => {
    await agent.ask(retry(0));
    await abandonAnswered({ agent, upstream, box }, retry(0));
    expect(await agent.ask(retry(0))).toMatchObject(got('replayed', 2));
    expect(await agent.ask(retry(0))).toMatchObject(got('fresh', 3));
    expect(await box.db.modelChunk.count()).toBe(1);
  });

  test("Codex's retry is known, though its metadata is in another order", async ({
    agent,
    upstream,
    box,
  }) => {
    const request = (client_metadata) => ({
      path: '/v1/responses',
      body: JSON.stringify({ client_metadata, input: 'Hi' }),
    });
    await abandonAnswered({ agent, upstream, box }, {}, request({ turn_id: '1', thread_id: '2' }));
    expect(await agent.ask({}, request({ thread_id: '2', turn_id: '1' }))).toMatchObject(got('replayed', 1));
  });

  test('an identical request that could be the retry of two calls is sampled on its own', async ({
    agent,
    upstream,
    box,
  }) => {
    const held = upstream.hold();
    const first = agent.ask();
    await held;
    await abandonAnswered({ agent, upstream, box });
    expect(await agent.ask()).toMatchObject(got('ambiguous', 3));
    (await held).answer();
    expect(await first).toMatchObject(got('fresh', 1));
  });

  test('an answer whose client left goes to one retry, whatever its other headers', async ({
    agent,
    upstream,
    box,
  }) => {
    await abandonAnswered({ agent, upstream, box }, { 'x-stainless-timeout': '60' });
    expect(await agent.ask({ ...retry(), 'x-stainless-timeout': '59' })).toMatchObject(got('replayed', 1));
    expect(await agent.ask(retry())).toMatchObject(got('ambiguous', 2));
  });

  test.for([false, true])(
    'a retry whose original never arrived is not given a delivered answer, before or after a restart (stream: %s)',
    async (stream, { agent, box }) => {
      await agent.ask({}, { stream });
      expect(await agent.ask(retry(), { stream })).toMatchObject(got('ambiguous', 2));
      await box.restart();
      expect(await agent.ask(retry(), { stream })).toMatchObject(got('ambiguous', 3));
    },
  );

  test('a retry is not given an answer for which another client is waiting', async ({ agent, upstream }) => {
    const held = upstream.hold();
    const first = agent.ask();
    await held;
    expect(await agent.ask(retry())).toMatchObject(got('ambiguous', 2));
    (await held).answer();
    expect(await first).toMatchObject(got('fresh', 1));
  });

  test('a stream whose client left at its last event was delivered', async ({ agent, upstream }) => {
    const [held, connection] = [upstream.hold(), new AbortController()];
    const opened = agent.open({}, { stream: true, signal: connection.signal });
    const call = await held;
    await call.stream(protocols.chat.events(call.text).join(''));
    let heard = '';
    for await (const piece of (await opened).body)
      if ((heard += Buffer.from(piece)).includes('[DONE]')) break;
    connection.abort();

    expect(await agent.ask(retry(), { stream: true })).toMatchObject(got('ambiguous', 2));
    call.response.end();
    expect(await agent.ask(retry(), { stream: true })).toMatchObject(got('ambiguous', 3));
  });

  test('a retry that leaves too passes the answer on to the next', async ({ agent, upstream, box }) => {
    const call = await abandon({ agent, upstream, box });
    const [joined, connection] = [await watchForJoin(box), new AbortController()];
    const second = agent.ask(retry(), { signal: connection.signal }).catch(() => {});
    await joined();
    connection.abort();
    await second;
    await seenAbandoned(box);
    call.answer();

    expect(await agent.ask(retry(2))).toMatchObject({ status: 200, number: 1 });
  });

  test('a retry is fresh if its original failed, and the next retry gets its answer', async ({
    agent,
    upstream,
    box,
  }) => {
    upstream.plan(failing);
    expect(await agent.ask()).toMatchObject({ status: 500, decision: 'fresh' });
    await abandonAnswered({ agent, upstream, box }, retry());
    expect(await agent.ask(retry(2))).toMatchObject(got('replayed', 2));
  });

  test('a retry whose original never arrived counts as that original', async ({ agent, upstream, box }) => {
    await abandonAnswered({ agent, upstream, box }, retry());
    expect(await agent.ask(retry(2))).toMatchObject(got('replayed', 1));
    expect(await agent.ask()).toMatchObject(got('fresh', 2));
    expect(await agent.ask(retry())).toMatchObject(got('ambiguous', 3));
  });

  test("of two identical calls that overlap, the first's retry does not get the second's answer", async ({
    agent,
    upstream,
  }) => {
    const held = upstream.hold();
    const first = agent.ask();
    await held;
    expect(await agent.ask()).toMatchObject(got('fresh', 2));

    expect(await agent.ask(retry())).toMatchObject(got('ambiguous', 3));
    expect(await agent.ask(retry(2))).toMatchObject(got('ambiguous', 4));
    (await held).answer();
    expect(await first).toMatchObject(got('fresh', 1));
  });
});

describe.for([
  ['a key', keyed('a'), keyed('a')],
  ['a mark', {}, retry()],
  ['no mark', {}, {}],
])('a retry with %s', ([, original, repeat]) => {
  test('joins its original in flight, from another server', async ({ agent, upstream, box, twin }) => {
    const call = await abandon({ agent, upstream, box }, original);
    const joined = await watchForJoin(box, twin.hints);
    const second = agent.ask(repeat, { url: twin.url });
    await joined();
    call.answer();

    expect(await second).toMatchObject(got('coalesced', 1));
  });

  test('is sampled anew if its original fails while it waits', async ({ agent, upstream, box }) => {
    const call = await abandon({ agent, upstream, box }, original);
    const joined = await watchForJoin(box);
    const second = agent.ask(repeat);
    await joined();
    failing(call);

    expect(await second).toMatchObject(got('fresh', 2));
    expect(await agent.calls()).toHaveLength(2);
  });

  test('is replayed after a restart, and never to another attempt', async ({ agent, upstream, box }) => {
    await abandonAnswered({ agent, upstream, box }, original);
    await box.restart();

    expect(await agent.ask(repeat)).toMatchObject(got('replayed', 1));
    expect(await (await startAgent(box)).ask(repeat)).toMatchObject(got('fresh', 2));
  });

  test.for([
    ['an error', '{"error": {"message": "No credit"}}'],
    ['half a body', '{"choices": ['],
  ])('does not get a 200 that held %s', async ([, body], { agent, upstream }) => {
    upstream.plan((call) => call.send(200, body));
    expect(await agent.ask(original)).toMatchObject({ status: 200, body });
    expect(await agent.ask(repeat)).toMatchObject(got('fresh', 2));
  });
});
