import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { limits } from '../../model/limits';
import { keyed, retry, test, watchForJoin } from './testing/fixtures';
import { protocols } from './testing/protocols';

const stream = true;
const MiB = 2 ** 20;
const comment = `: ${'x'.repeat(MiB / 4)}\n\n`;

/** Reads in the background. `heard()` is what has come so far. */
function listen(response) {
  const pieces = [];
  const heard = () => Buffer.concat(pieces).toString();
  const whole = (async () => {
    for await (const piece of response.body) pieces.push(piece);
    return heard();
  })();
  return { heard, whole: whole.catch((error) => error) };
}

async function begin({ agent, upstream }, init = {}, headers = {}) {
  const held = upstream.hold();
  const opened = agent.open(headers, { stream, ...init });
  const call = await held;
  await call.stream();
  return { call, response: await opened };
}

/** Writes until a write is still not taken after many round trips through the same server. */
async function fill(call, box) {
  for (let bytes = 0; ; bytes += comment.length) {
    let taken = false;
    const written = call.stream(comment).then(() => (taken = true));
    for (let trips = 0; !taken && trips < 50; trips++) await box.get('/tasks');
    if (!taken || bytes > 48 * MiB) return { bytes, written };
  }
}

test('a retry joins a stream from its beginning, hears it live, and a later one replays it', async ({
  agent,
  upstream,
}) => {
  const { call, response } = await begin({ agent, upstream }, {}, keyed('a'));
  const original = listen(response);
  await expect.poll(original.heard).toContain('Answer');

  const joined = await agent.open(keyed('a'), { stream });
  const joiner = listen(joined);
  expect(joined.headers.get('signalbox-decision')).toBe('coalesced');
  await expect.poll(joiner.heard).toContain('Answer');
  const split = Buffer.from(': é\n\n');
  await call.stream(split.subarray(0, 3));
  await expect.poll(joiner.heard).toContain('\uFFFD');
  await call.stream(split.subarray(3));
  call.answer();

  const body = await original.whole;
  expect(body).toMatch(/é[^]*\[DONE\]/);
  expect(await joiner.whole).toBe(body);
  const replay = await agent.ask(keyed('a'), { stream });
  expect(replay).toMatchObject({ decision: 'replayed', body });
  expect(replay.headers.get('content-type')).toBe('text/event-stream');
  expect(upstream.calls).toHaveLength(1);
});

test('a stream goes on when its client hangs up', async ({ agent, upstream }) => {
  const connection = new AbortController();
  const { call } = await begin({ agent, upstream }, { signal: connection.signal });
  connection.abort();
  for (let piece = 0; piece < 12; piece++) await call.stream(comment);
  call.answer();
  await expect.poll(agent.calls).toMatchObject([{ error: null, outputTokens: 7 }]);

  const replay = await agent.ask(retry(), { stream });
  expect(replay).toMatchObject({ decision: 'replayed', number: 1 });
  expect(replay.body.replaceAll(comment, '')).toBe(protocols.chat.events(call.text, false).join(''));
});

test('a stream whose client hung up is ended upstream, unless a retry is listening on any server', async ({
  agent,
  upstream,
  box,
  twin,
}) => {
  const [first, second] = [new AbortController(), new AbortController()];
  const { call } = await begin({ agent, upstream }, { path: '/v1/messages', signal: first.signal });
  const joined = await watchForJoin(box, twin.hints);
  first.abort();
  void agent.open({}, { stream, path: '/v1/messages', url: twin.url, signal: second.signal }).catch(() => {});
  await joined();
  const wantedAt = async () => (await box.db.modelCall.findFirstOrThrow()).wantedAt.getTime();
  for (let half = 0; half < 2; half++) {
    await box.advance(0.6 * limits.modelRetryWaitMs);
    await expect.poll(wantedAt).toBeGreaterThan(box.services.clock.now().getTime());
  }
  expect(call.response.closed).toBe(false);

  second.abort();
  await expect.poll(agent.calls).toHaveLength(1);
  await box.advance(limits.modelRetryWaitMs);
  await call.closed;
  await expect
    .poll(agent.calls)
    .toContainEqual(
      expect.objectContaining({ error: expect.stringContaining('no retry came'), inputTokens: 11 }),
    );
  expect(await agent.ask({}, { stream, path: '/v1/messages' })).toMatchObject({
    decision: 'fresh',
    number: 2,
  });
});

test.for(Object.keys(protocols))(
  'the last event of a %s stream comes when its call is recorded',
  async (name, { agent, upstream }) => {
    const { path, events } = protocols[name];
    // The connection stays open after it.
    upstream.plan((call) => call.stream(events('Answer').join('')));
    let heard = '';
    for await (const piece of (await agent.open({}, { stream, path })).body)
      if ((heard += Buffer.from(piece)).endsWith(events('Answer').at(-1))) break;
    expect(await agent.calls()).toMatchObject([{ error: null, outputTokens: 7 }]);
  },
);

test('a retry that joined a stream breaks off with it', async ({ agent, upstream }) => {
  const { call, response } = await begin({ agent, upstream }, {}, keyed('a'));
  const listeners = [response, await agent.open(keyed('a'), { stream })].map(listen);
  call.cut();

  for (const { whole } of listeners) expect(await whole).toBeInstanceOf(Error);
  expect(await agent.ask(keyed('a'), { stream })).toMatchObject({ decision: 'fresh', number: 2 });
});

test('a client that does not read holds the upstream back', async ({ agent, upstream, box }) => {
  const { call, response } = await begin({ agent, upstream });
  const { bytes, written } = await fill(call, box);
  expect(bytes).toBeLessThan(48 * MiB);

  const body = text(response.body);
  await written;
  call.answer();
  expect(await body).toContain('[DONE]');
});

test('a client that does not read does not hold back its own retry', async ({ agent, upstream, box }) => {
  const { call, response } = await begin({ agent, upstream }, {}, keyed('a'));
  await fill(call, box);
  call.answer();

  expect(await agent.ask(keyed('a'), { stream })).toMatchObject({ decision: 'coalesced', number: 1 });
  await response.body.cancel();
});

test('a stream is stopped when its attempt ends', async ({ agent, upstream, box }) => {
  const { call, response } = await begin({ agent, upstream }, { path: '/v1/messages' });
  const { whole } = listen(response);
  await box.end(agent.claim, 'fail', { error: 'Gave up' });

  await call.closed;
  expect(await whole).toBeInstanceOf(Error);
  expect(await agent.calls()).toMatchObject([
    { error: expect.stringContaining('has ended as failed'), inputTokens: 11 },
  ]);
});

test.for([
  ['with CRLF', (events) => events.join('').replaceAll('\n', '\r\n')],
  ['without [DONE]', (events) => events.slice(0, -1).join('')],
  ['without its last blank line', (events) => events.slice(0, -1).join('').trimEnd()],
  ['compressed', (events) => gzipSync(events.join('')), { 'content-encoding': 'gzip' }],
])('a stream %s is whole', async ([, write, headers], { agent, upstream }) => {
  upstream.plan(({ response, text }) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', ...headers })
      .end(write(protocols.chat.events(text))),
  );
  expect(await agent.ask({}, { stream })).toMatchObject({ number: 1 });
  expect(await agent.calls()).toMatchObject([{ error: null, response: 'Answer number 1', outputTokens: 7 }]);
});
