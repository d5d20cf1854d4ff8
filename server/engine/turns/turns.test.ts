import { expect } from 'vitest';
import { test as base } from '../../testing/box';

const test = base.extend({
  async agent({ box }, use) {
    const task = await box.task();
    const claim = await box.claim(await box.daemon());
    const { post } = box.as(claim.token);
    async function begin(body = {}) {
      const turn = await post(`/attempts/${claim.attemptId}/turns`, body);
      return {
        ...turn,
        call: (tool, key) => post(`/turns/${turn.id}/calls`, { tool, key }),
        commit: (body) => post(`/turns/${turn.id}/commit`, body),
        rollBack: (cause = 'tool_error', detail = 'It failed') =>
          post(`/turns/${turn.id}/rollback`, { cause, detail }),
      };
    }
    await use({ task, claim, begin });
  },
});

test.for(['search', 'delegate'])(
  'the retry of a rolled-back %s is no duplicate, and is told why',
  async (tool, { agent }) => {
    const first = await agent.begin();
    await first.call(tool, 'tide tables');
    await first.call('scrape', 'https://example.org');
    await first.rollBack('tool_error', 'scrape answered 503');

    const retry = await agent.begin();
    expect(retry.feedback).toMatchObject([
      { source: 'system', text: expect.stringContaining('scrape answered 503') },
    ]);
    expect((await retry.call(tool, 'tide tables')).duplicate).toBe(false);
    await retry.commit();
    expect((await agent.begin()).feedback).toEqual([]);
  },
);

test("a committed key is a duplicate in its own scope, and not in a sub-agent's", async ({ agent }) => {
  const first = await agent.begin();
  await first.call('search', 'tides');
  await first.commit();

  const second = await agent.begin();
  const delegation = await second.call('delegate', 'tides');
  expect(delegation.duplicate).toBe(false);
  expect((await second.call('search', 'tides')).duplicate).toBe(true);
  const inner = await agent.begin({ scope: 'helper', parentCallId: delegation.id });
  expect((await inner.call('search', 'tides')).duplicate).toBe(false);
});

test('the second of two equal calls in a turn is a duplicate, unless they have no key', async ({ agent }) => {
  const turn = await agent.begin();
  const calls = [
    await turn.call('a', 'k'),
    await turn.call('a', 'k'),
    await turn.call('a'),
    await turn.call('a'),
  ];
  expect(calls.map(({ duplicate }) => duplicate)).toEqual([false, true, false, false]);
});

test('a call that failed in a committed turn can be repeated', async ({ agent }) => {
  const turn = await agent.begin();
  const failed = await turn.call('scrape', 'page');
  await turn.call('scrape', 'page');
  await turn.commit({ results: [{ callId: failed.id, ok: false }] });
  expect((await (await agent.begin()).call('scrape', 'page')).duplicate).toBe(false);
});

test('the fifth rollback in a row blocks the task; a commit resets the streak, and abandoning leaves it', async ({
  agent,
  box,
}) => {
  const rollBack = async () => (await agent.begin()).rollBack();
  await rollBack();
  await (await agent.begin()).commit();
  for (const consecutiveRollbacks of [1, 2, 3, 4]) {
    await agent.begin();
    expect(await rollBack()).toEqual({ consecutiveRollbacks, limitReached: false });
  }
  expect(await rollBack()).toEqual({ consecutiveRollbacks: 5, limitReached: true });
  expect(await box.read(agent.task)).toMatchObject({
    block: { cause: 'rollback_limit' },
    consecutiveFailures: 0,
    attempts: [{ outcome: 'blocked' }],
  });
  await expect(agent.begin()).rejects.toMatchObject({ code: 'lease_lost' });
  expect(await box.list('/rollbacks?cause=abandoned')).toHaveLength(4);
});

test('the history marks a duplicate whose key only ran in discarded turns', async ({ agent, box }) => {
  for (const cause of ['tool_error', 'duplicate']) {
    const turn = await agent.begin();
    await turn.call('search', 'tides');
    await turn.rollBack(cause);
  }
  await (await agent.begin()).commit();
  expect(await box.list('/rollbacks')).toMatchObject([
    { kind: 'turn', cause: 'duplicate', falseDuplicate: true, recovered: true, taskId: agent.task.id },
    {
      cause: 'tool_error',
      falseDuplicate: false,
      recovered: false,
      discarded: [{ tool: 'search', key: 'tides' }],
    },
  ]);
});

test('ending the attempt abandons its open turn', async ({ agent, box }) => {
  await agent.begin();
  await box.end(agent.claim, 'complete');
  expect(await box.list('/rollbacks')).toMatchObject([{ cause: 'abandoned', scope: 'main' }]);
});

test('an attempt fails at its 1,001st turn', async ({ agent, box }) => {
  await box.db.attempt.updateMany({ data: { turnCount: 999 } });
  await (await agent.begin()).commit();
  await expect(agent.begin()).rejects.toMatchObject({ code: 'lease_lost' });
  expect(await box.read(agent.task)).toMatchObject({
    consecutiveFailures: 1,
    attempts: [{ outcome: 'failed' }],
  });
});
