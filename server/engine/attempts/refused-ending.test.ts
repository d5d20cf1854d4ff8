import { expect } from 'vitest';
import { test } from '../../testing/box';

const sized = (mebibytes) => 'x'.repeat(mebibytes * 2 ** 20);
const send = (client, path, body) => client.send('POST', `/attempts/${path}`, body);
const refusals = async (box, task) =>
  (await box.trace(task)).filter(({ kind }) => kind === 'attempt.refused').map(({ data }) => data);

test.for([
  [2, 'result: Larger than 1 MiB'],
  [9, 'This request may be at most 8 MiB.'],
])(
  'a result of %i MiB is refused in the trace, and is why its attempt ends',
  async ([size, detail], { box }) => {
    const [daemon, task] = [await box.daemon(), await box.task()];
    const { attemptId } = await box.claim(daemon);
    for (let tries = 0; tries < 2; tries++)
      expect((await send(box, `${attemptId}/complete`, { result: sized(size) })).status).toBe(413);
    expect(await refusals(box, task)).toMatchObject([{ call: 'complete', code: 'too_large', detail }]);

    await box.advance(50_000);
    await box.heartbeat(daemon);
    await box.advance(11_000);
    await box.sweep();
    expect(await box.read(task)).toMatchObject({
      consecutiveFailures: 1,
      attempts: [{ outcome: 'lease_expired', error: `Its call to complete was refused: ${detail}` }],
    });
  },
);

test('a refused batch blames only the item at fault, and a corrected result is accepted', async ({ box }) => {
  const tasks = await box.tasks(2);
  const { claims } = await box.poll(await box.daemon(), { maxTasks: 2 });
  const items = claims.map(({ attemptId }, index) => ({
    attemptId,
    outcome: 'completed',
    result: sized(2 * index),
  }));
  expect((await send(box, 'settle', { items })).status).toBe(413);
  expect(await refusals(box, tasks[0])).toEqual([]);
  expect(await refusals(box, tasks[1])).toMatchObject([
    { call: 'settle', detail: 'result: Larger than 1 MiB' },
  ]);

  await box.end(claims[1], 'complete', { result: 'Shorter' });
  expect((await box.read(tasks[1])).attempts).toMatchObject([{ outcome: 'completed', error: null }]);
});

test("a stranger's refused call leaves no mark on the attempt", async ({ box }) => {
  const task = await box.task();
  const { attemptId } = await box.claim(await box.daemon());
  const statuses = [];
  for (const stranger of [await box.role('daemon'), box.as('no-such-token')])
    statuses.push((await send(stranger, `${attemptId}/complete`, { unknown: 1 })).status);
  expect(statuses).toEqual([422, 401]);
  expect(await refusals(box, task)).toEqual([]);
});
