import { expect, vi } from 'vitest';
import { limits } from '../../model/limits';
import { keyed, retry, test } from './testing/fixtures';

test('a slow call outlasts its lease, which its process renews', async ({ agent, upstream, box }) => {
  const held = upstream.hold();
  const answer = agent.ask(keyed('a'));
  await held;
  await box.advance(2 * limits.modelLeaseMs);
  const now = box.services.clock.now();
  await expect.poll(() => box.db.modelCall.count({ where: { leaseExpiresAt: { gt: now } } })).toBe(1);

  expect((await box.sweep()).counts.modelCallsLost).toBe(0);
  (await held).answer();
  await answer;
  expect(await agent.ask(keyed('a'))).toMatchObject({ decision: 'replayed', number: 1 });
});

test('a shutdown waits for a call whose client has left, and the next server replays it', async ({
  agent,
  upstream,
  box,
}) => {
  const [held, connection] = [upstream.hold(), new AbortController()];
  const answer = agent.ask({}, { signal: connection.signal }).catch(() => {});
  const call = await held;
  connection.abort();
  await answer;

  const restarted = box.restart();
  await expect.poll(() => fetch(`${box.url}/healthz`).catch(() => 'closed')).toBe('closed');
  call.answer();
  await restarted;
  expect(await agent.ask(retry())).toMatchObject({ decision: 'replayed', number: 1 });
});

test('a shutdown ends a call that takes too long, with an error that is worth a retry', async ({
  agent,
  upstream,
  box,
}) => {
  const held = upstream.hold();
  const answer = agent.ask();
  await held;
  await box.restart();

  expect((await answer).status).toBe(503);
  expect((await answer).headers.get('x-should-retry')).toBe('true');
  expect(await agent.ask(retry())).toMatchObject({ decision: 'fresh', number: 2 });
});

test('an answer reaches its client while the database is down, and is recorded when it is back', async ({
  agent,
  upstream,
  box,
}) => {
  let down = false;
  const { db } = box.services;
  box.services.db = new Proxy(db, {
    get: (_, name) =>
      down && ['$transaction', '$executeRaw'].includes(name)
        ? vi.fn().mockRejectedValue(new Error('Connection terminated'))
        : db[name],
  });
  const held = upstream.hold();
  const answer = agent.ask();
  await held;
  down = true;
  (await held).answer();

  expect(await answer).toMatchObject({ status: 200, number: 1 });
  expect(await agent.ask()).toMatchObject({ status: 503 });
  expect(upstream.calls).toHaveLength(1);
  down = false;
  await expect.poll(agent.calls).toMatchObject([{ error: null, outputTokens: 7 }]);
});
