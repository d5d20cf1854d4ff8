import { describe, expect } from 'vitest';
import { startAgent } from './testing/agent';
import { keyed, retry, test, watchForJoin } from './testing/fixtures';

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
  ])('another %s is refused, and without a key is another call', async ([, headers, other], { agent }) => {
    await agent.ask(keyed('a'));
    const refused = await agent.ask({ ...keyed('a'), ...headers }, other);
    expect(refused.status).toBe(422);
    expect(JSON.parse(refused.body).error.code).toBe('idempotency_mismatch');

    await agent.ask();
    expect(await agent.ask({ ...retry(), ...headers }, other)).toMatchObject(got('fresh', 3));
  });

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

  test('the retry of the only such request is replayed, whatever its other headers', async ({ agent }) => {
    await agent.ask({ 'x-stainless-timeout': '60' });
    expect(await agent.ask({ ...retry(), 'x-stainless-timeout': '59' })).toMatchObject(got('replayed', 1));
    expect(await agent.ask(retry(2))).toMatchObject(got('replayed', 1));
  });

  test('a retry is fresh if its original failed, and the next retry gets its answer', async ({
    agent,
    upstream,
  }) => {
    upstream.plan(failing);
    expect(await agent.ask()).toMatchObject({ status: 500, decision: 'fresh' });
    expect(await agent.ask(retry())).toMatchObject(got('fresh', 2));
    expect(await agent.ask(retry(2))).toMatchObject(got('replayed', 2));
  });

  test('a retry whose original never arrived counts as that original', async ({ agent }) => {
    expect(await agent.ask(retry())).toMatchObject(got('fresh', 1));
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
])('a retry with %s', ([, original, repeat]) => {
  test('joins its original in flight, from another server', async ({ agent, upstream, box, twin }) => {
    const held = upstream.hold();
    const first = agent.ask(original);
    await held;
    const joined = await watchForJoin(box, twin.hints);
    const second = agent.ask(repeat, { url: twin.url });
    await joined();
    (await held).answer();

    expect(await second).toMatchObject({ ...got('coalesced', 1), body: (await first).body });
  });

  test('is sampled anew if its original fails while it waits', async ({ agent, upstream, box }) => {
    const held = upstream.hold();
    const first = agent.ask(original);
    await held;
    const joined = await watchForJoin(box);
    const second = agent.ask(repeat);
    await joined();
    failing(await held);

    expect(await first).toMatchObject({ status: 500 });
    expect(await second).toMatchObject(got('fresh', 2));
    expect(await agent.calls()).toHaveLength(2);
  });

  test('is replayed after a restart, and never to another attempt', async ({ agent, box }) => {
    await agent.ask(original);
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
