import { expect } from 'vitest';
import { test } from '../../testing/box';

const orders = {
  'signal, then wait': async (signal, wait) => [await signal(), await wait()][0],
  'wait, then signal': async (signal, wait) => [await wait(), await signal()][1],
  'both at once': async (signal, wait) => (await Promise.all([signal(), wait()]))[0],
};

test.for(Object.keys(orders))('%s: the task resumes once', async (order, { box }) => {
  const daemon = await box.daemon();
  for (let round = 0; round < 5; round++) {
    const task = await box.task();
    const claim = await box.claim(daemon);
    const signal = await orders[order](
      () => box.signal({ taskId: task.id }, { kind: 'go' }),
      () => box.end(claim, 'wait', { kind: 'go' }),
    );
    const resumed = await box.claim(daemon);
    expect(resumed).toMatchObject({ task: { id: task.id }, signals: [{ id: signal.id }] });
    expect((await box.end(resumed, 'wait', { kind: 'go' })).state).toBe('waiting');
  }
});

test('a signal that was acknowledged before the wait still satisfies it', async ({ box }) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  const signal = await box.signal({ taskId: task.id }, { kind: 'go' });
  const claim = await box.claim(daemon);
  await box.ack(signal, daemon);
  expect((await box.end(claim, 'wait', { kind: 'go' })).state).toBe('ready');
});

async function ask(box, fields, wait) {
  const [daemon, oracle, task] = [
    await box.daemon(),
    await box.daemon('oracle', { queues: [] }),
    await box.task(),
  ];
  const claim = await box.claim(daemon);
  const signal = await box.as(claim.token).signal({ daemonName: 'oracle' }, fields);
  await box.end(claim, 'wait', { signalId: signal.id, ...wait });
  return { daemon, oracle, task, signal };
}

test('every later attempt gets the reply that the task waited for', async ({ box }) => {
  const { daemon, oracle, signal } = await ask(box);
  await box.poll(oracle);
  await box.ack(signal, oracle, { answer: 42 });
  for (let n = 0; n < 2; n++) {
    const claim = await box.claim(daemon);
    expect(claim.signals).toMatchObject([{ id: signal.id, reply: { answer: 42 } }]);
    await box.end(claim, 'release');
  }
});

test.for([
  ['its signal expires', { expiresInMs: 10_000 }, {}],
  ['its time runs out', {}, { timeoutMs: 10_000 }],
])('a waiting task is blocked when %s, and an unblock drops the wait', async ([, fields, wait], { box }) => {
  const { task } = await ask(box, fields, wait);
  await box.advance(11_000);
  await box.sweep();
  expect((await box.read(task)).block.cause).toBe('signal_expired');
  await box.act('unblock', { taskIds: [task.id] });
  expect((await box.read(task)).state).toBe('ready');
});
