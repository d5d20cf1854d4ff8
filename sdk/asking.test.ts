import { expect } from 'vitest';
import { aborted, test } from './testing/fixtures';

const permission = { text: 'Deploy?', options: [{ id: 'allow', label: 'Allow' }] };

async function answerNext(box, fields) {
  await expect.poll(() => box.list('/signals?state=open')).toHaveLength(1);
  const [{ id }] = await box.list('/signals?state=open');
  await box.post('/actions', { type: 'answer', signalIds: [id], ...fields });
}

test('an answer reaches the waiting handler, or the next, which is not made to ask again', async ({
  box,
  start,
}) => {
  const task = await box.task();
  await start({
    async run(attempt) {
      const first = await attempt.ask(permission);
      const second = await attempt.ask({ text: 'Where?' }, { waitMs: 0 });
      return second ? [first.option, first.by, second.text] : attempt.block();
    },
  });
  await answerNext(box, { option: 'allow' });
  await expect.poll(() => box.read(task)).toMatchObject({ block: { reason: 'Where?' } });
  await answerNext(box, { reason: 'Staging' });
  await expect
    .poll(() => box.read(task))
    .toMatchObject({ attemptCount: 2, result: ['allow', 'admin', 'Staging'] });
  expect(await box.list('/signals')).toHaveLength(2);
});

test('aborting withdraws the question', async ({ box, start }) => {
  const [task, stop] = [await box.task(), new AbortController()];
  await start({
    run: async (attempt) => [
      await attempt.ask(permission, { signal: stop.signal }),
      await box.list('/findings'),
    ],
  });
  await expect.poll(() => box.list('/findings')).toHaveLength(1);
  stop.abort();
  await expect.poll(() => box.read(task)).toMatchObject({ result: [null, []] });
});

test('the transcript is sent before the ending, whatever its entries hold', async ({ box, start }) => {
  const task = await box.task();
  await start({
    run(attempt) {
      const call = { type: 'tool', name: 'read', status: 'ok' };
      attempt.record({ ...call, id: 'a', status: 'running' });
      attempt.record({ ...call, id: 'a', input: { size: 1n }, output: 'x'.repeat(9_000_000) });
      attempt.record({ ...call, id: 'b', diffs: [{ path: 'big', newText: 'y'.repeat(9_000_000) }] });
      attempt.record({
        ...call,
        id: 'c',
        name: '',
        kind: '',
        input: JSON.parse('['.repeat(99) + ']'.repeat(99)),
      });
      attempt.record({ id: 'd', type: 'message', role: 'assistant', text: 'Done' });
    },
  });
  await expect.poll(() => box.read(task)).toMatchObject({ state: 'done' });
  const spans = await box.list(`/tasks/${task.id}/spans`);
  expect(spans.map(({ name }) => name)).toEqual(['read', 'read', 'tool', 'assistant: Done']);
});

test('a handler that is stopped in a loop is aborted without waiting for a heartbeat', async ({
  box,
  start,
}) => {
  await box.task({ loopLimit: 3 });
  let reason;
  await start({
    heartbeatMs: 3_600_000,
    async run(attempt) {
      for (const id of 'abc')
        attempt.record({ id, type: 'tool', name: 'ls', input: {}, output: '.', status: 'ok' });
      await aborted(attempt.abortSignal);
      reason = attempt.abortSignal.reason.message;
    },
  });
  await expect.poll(() => reason).toMatch(/^It made the same call 3 times/);
});
