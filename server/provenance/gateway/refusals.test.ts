import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { readSettings } from '../../platform/settings';
import { keyed, retry, test, upstreamKey } from './testing/fixtures';
import { startUpstream } from './testing/upstream';

const MiB = 2 ** 20;

function expectError({ status, headers, body }, wanted, code, worthRetrying = false) {
  expect({ status, retry: headers.get('x-should-retry'), ...JSON.parse(body) }).toMatchObject({
    status: wanted,
    retry: String(worthRetrying),
    type: 'error',
    error: { code, type: expect.stringMatching(/_error$/), message: expect.stringMatching(/^Signalbox: /) },
  });
}

test("only an attempt's token opens the gateway", async ({ agent, box, upstream }) => {
  expectError(await agent.ask({ authorization: '' }), 401, 'unauthenticated');
  expectError(await agent.ask({ authorization: `Bearer ${upstreamKey}` }), 401, 'unauthenticated');
  expectError(await agent.ask({ 'x-api-key': box.adminToken }), 403, 'forbidden');
  expect(upstream.calls).toEqual([]);
});

test("the upstream's key takes the place of a token in x-api-key", async ({ agent, upstream }) => {
  await agent.ask({ 'x-api-key': agent.claim.token, authorization: 'Bearer left-over' });
  expect(upstream.calls[0].headers['x-api-key']).toBe(upstreamKey);
  expect(upstream.calls[0].headers).not.toHaveProperty('authorization');
});

test('only the inference paths of a named upstream are forwarded', async ({ agent, box, upstream }) => {
  const { hostname, port } = new URL(box.url);
  const headers = { authorization: `Bearer ${agent.claim.token}` };
  // `fetch` would tidy these paths before it sent them.
  const send = (method, path) =>
    new Promise((resolve) => request({ hostname, port, method, path, headers }, resolve).end());

  for (const [method, path] of [
    ['POST', '/gateway/mock/v1/files'],
    ['GET', '/gateway/mock/v1/chat/completions'],
    ['DELETE', '/gateway/mock/v1/models'],
    ['POST', '/gateway/mock/v1/messages/batches'],
    ['GET', '/gateway/mock/v1/responses/resp_1'],
    ['GET', '/gateway/mock/v1/models/../files'],
    ['GET', '/gateway/mock/v1/models/a%2F..%2F..%2Ffiles'],
    ['DELETE', '/gateway/mock/v1/models/ft:mock-1'],
    ['GET', '/gateway/mock/v1/organization/admin_api_keys'],
    ['POST', '/gateway/mock/v1/messages/../files'],
    ['POST', '/gateway/mock/v1/messages/%2e%2e/files'],
    ['POST', '/gateway/mock//v1/messages'],
    ['POST', `/gateway/mock/${upstream.url}/v1/messages`],
    ['POST', '/gateway/mock'],
    ['POST', '/gateway/constructor/v1/messages'],
  ]) {
    const response = await send(method, path);
    expect([path, response.statusCode, (await json(response)).error.code]).toEqual([path, 404, 'not_found']);
  }
  expect((await json(await send('POST', '/gateway/mok/v1/messages'))).error.message).toContain(
    'There are: mock.',
  );
  expect(upstream.calls).toEqual([]);
});

test('only the headers of the protocols pass, in either direction', async ({ agent, upstream }) => {
  const passed = {
    'retry-after': '3',
    'x-ratelimit-remaining-tokens': '9',
    'anthropic-ratelimit-tokens-limit': '8',
  };
  upstream.plan((call) =>
    call.send(200, {}, { ...passed, 'set-cookie': 'a=b', 'signalbox-decision': 'replayed' }),
  );
  const withheld = {
    cookie: 'a=b',
    'x-forwarded-host': 'elsewhere.invalid',
    'x-http-method-override': 'DELETE',
    'openai-organization': 'another',
    'anthropic-workspace-id': 'another',
    ...keyed('a'),
  };

  const { headers, decision } = await agent.ask({ ...withheld, 'anthropic-beta': 'b' });
  expect(Object.keys(upstream.calls[0].headers).filter((name) => name in withheld)).toEqual([]);
  expect(upstream.calls[0].headers['anthropic-beta']).toBe('b');
  expect(Object.fromEntries(headers)).toMatchObject(passed);
  expect([headers.get('set-cookie'), decision]).toEqual([null, 'fresh']);
});

test('a redirect is followed by neither the gateway nor its client', async ({
  agent,
  upstream,
  onTestFinished,
}) => {
  const elsewhere = await startUpstream();
  onTestFinished(elsewhere.close);
  upstream.plan((call) => call.send(307, '', { location: `${elsewhere.url}/v1/chat/completions` }));

  expectError(await agent.ask(), 502, 'upstream_redirect');
  expect(elsewhere.calls).toEqual([]);
});

test('an error body passes byte for byte, less the key that it quotes', async ({ agent, upstream, box }) => {
  upstream.plan((call) =>
    call.send(401, `<p>Clé ${upstreamKey} refusée</p>`, { 'content-type': 'text/html' }),
  );

  expect(await agent.ask()).toMatchObject({ status: 401, body: '<p>Clé [masked] refusée</p>' });
  expect(await agent.calls()).toMatchObject([{ error: '401 <p>Clé [masked] refusée</p>' }]);
  expect(await box.db.modelChunk.count()).toBe(0);
});

test('an upstream that is down is worth another try, and is in the trace', async ({ agent, upstream }) => {
  upstream.plan((call) => call.cut());
  expectError(await agent.ask(), 502, 'upstream_failed', true);
  expect(await agent.calls()).toMatchObject([{ error: expect.stringContaining('upstream mock failed') }]);
});

test('a call is stopped when its attempt ends, and then not even a replay is given', async ({
  agent,
  upstream,
  box,
}) => {
  await agent.ask();
  const held = upstream.hold();
  const answer = agent.ask({}, { prompt: 'Other' });
  const call = await held;
  await box.end(agent.claim, 'release');

  expectError(await answer, 409, 'lease_lost');
  await call.closed;
  expectError(await agent.ask(retry()), 409, 'lease_lost');
});

test('a request of millions of empty objects is refused', async ({ agent, upstream }) => {
  const body = `{"background": true, "messages": [${'{},'.repeat(2_000_000)}{}]}`;
  expectError(await agent.ask({}, { body }), 413, 'too_large');
  expect(upstream.calls).toEqual([]);
});

test('a request may be 32 MiB, and an answer 64 MiB', async ({ agent, upstream }) => {
  const prompt = 'word '.repeat(((31 * MiB) / 5) | 0);
  expect(await agent.ask({}, { prompt })).toMatchObject({ status: 200 });
  expect(upstream.calls[0].body.length).toBeGreaterThan(prompt.length);
  expectError(await agent.ask({}, { prompt: 'x'.repeat(32 * MiB) }), 413, 'too_large');

  upstream.plan((call) => call.send(200, 'x'.repeat(64 * MiB + 1)));
  expectError(await agent.ask(), 502, 'too_large');
});

test('a background response and an empty key are refused', async ({ agent, upstream }) => {
  expectError(await agent.ask({}, { path: '/v1/responses', body: '{"background": true}' }), 422, 'invalid');
  expectError(await agent.ask(keyed('""')), 400, 'malformed');
  expect(upstream.calls).toEqual([]);
});

describe('with a short timeout', () => {
  test.override({ settings: { SIGNALBOX_GATEWAY_TIMEOUT_MS: '100' } });

  test('a silent upstream is given up on', async ({ agent, upstream }) => {
    void upstream.hold();
    expectError(await agent.ask(), 504, 'upstream_timeout', true);
  });
});

describe('with no key', () => {
  test.override({ settings: { SIGNALBOX_UPSTREAM_MOCK_KEY: '' } });

  test('the upstream gets no credential', async ({ agent, upstream }) => {
    await agent.ask();
    expect(upstream.calls[0].headers).not.toHaveProperty('authorization');
  });
});

describe('the settings', () => {
  const [URL, KEY] = ['SIGNALBOX_UPSTREAM_MY_LLM_URL', 'SIGNALBOX_UPSTREAM_MY_LLM_KEY'];

  test.for(['https://llm.invalid/api', 'https://llm.invalid/api/', ' https://llm.invalid/api/\r'])(
    'take %j',
    (url) => {
      expect([...readSettings({ [URL]: url, [KEY]: 'sk-1\n' }).upstreams]).toEqual([
        ['my_llm', { url: 'https://llm.invalid/api', key: 'sk-1' }],
      ]);
    },
  );

  test.for([
    [{ [KEY]: 'secret' }, `${KEY} is set, and ${URL} is not.`],
    [{ [URL]: 'llm.invalid:443' }, 'must be an http or https URL'],
    [{ [URL]: 'https://me:secret@llm.invalid' }, 'with no user'],
    [{ [URL]: 'https://llm.invalid/?key=secret' }, 'query'],
    [{ [URL]: 'https://llm.invalid', [KEY]: 'Bearer secret' }, 'no spaces'],
    [{ SIGNALBOX_UPSTREAM_URL: 'https://llm.invalid' }, 'must be named'],
  ])('refuse %j', ([environment, message]) => {
    expect(() => readSettings(environment)).toThrow(message);
    expect(() => readSettings(environment)).not.toThrow('secret');
  });
});
