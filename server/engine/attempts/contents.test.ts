import { expect } from 'vitest';
import { test } from '../../testing/box';

test.for([['text'], ['123'], ['{"a":1}'], [''], [0], [false], [[1, null]], [{ 'a"\\': ['é😀'] }]])(
  'a payload, result and reply of %j come back as they were',
  async ([value], { box }) => {
    const [daemon, task] = [await box.daemon(), await box.task({ payload: value })];
    const signal = await box.signal({ daemonId: daemon.id }, { payload: value });
    const { claims, signals } = await box.poll(daemon);
    await box.end(claims[0], 'complete', { result: value });
    await box.ack(signal, daemon, value);

    const [stored, acked] = [await box.read(task), await box.read(signal)];
    const attempt = await box.get(`/attempts/${claims[0].attemptId}`);
    const copies = [
      claims[0].task.payload,
      signals[0].payload,
      stored.payload,
      stored.result,
      acked.payload,
      acked.reply,
    ];
    for (const copy of [...copies, attempt.result, attempt.task.payload]) expect(copy).toEqual(value);
  },
);

test('text that PostgreSQL cannot store does not cost an agent its result', async ({ box }) => {
  const daemon = await box.daemon();
  await box.task();
  const task = await box.run(daemon, 'complete', { result: { 'k\0': 'a\0b\ud83d' } });
  expect(task).toMatchObject({ state: 'done', result: { 'k\ufffd': 'a\ufffdb\ufffd' } });
});

test('an attempt is read back as it was delivered, whatever has changed since', async ({ box }) => {
  const daemon = await box.daemon();
  const tasks = [
    { ref: 'a', title: 'Look', queue: 'work' },
    { title: 'Write', queue: 'work', dependsOn: ['a'], retryDelayMs: 0 },
  ];
  const brief = await box.post('/briefs', { title: 'Report', body: 'First', tasks });
  await box.run(daemon, 'complete', { result: 'Old' });
  await box.run(daemon, 'fail', { error: 'No' });
  const signal = await box.signal({ taskId: brief.tasks[1].id }, { payload: 1 });
  const { token, ...claim } = await box.claim(daemon);

  await box.ack(signal, daemon, 'Seen');
  await box.end(claim, 'complete', { result: 'Done' });
  await box.post(`/briefs/${brief.id}/revisions`, { body: 'Second' });
  await box.post(`/tasks/${brief.tasks[0].id}/feedback`, { verdict: 'request_changes', text: 'Again' });
  await box.run(daemon, 'complete', { result: 'New' });

  const attempt = await box.get(`/attempts/${claim.attemptId}`);
  expect(attempt).toMatchObject({ ...claim, outcome: 'completed', result: 'Done' });
  expect(JSON.stringify(attempt)).not.toContain(token);
});

test('a log keeps its first and last MiB, and masks tokens', async ({ box }) => {
  const daemon = await box.daemon();
  await box.task();
  const claim = await box.claim(daemon);
  await box.end(claim, 'logs', { text: `first ${claim.token} ${box.adminToken}\n` });
  for (let n = 0; n < 4; n++) await box.end(claim, 'logs', { text: 'é'.repeat(500_001) });
  await box.end(claim, 'logs', { text: 'last' });

  const { text, totalBytes, droppedBytes } = await box.get(`/attempts/${claim.attemptId}/logs`);
  expect(text).toMatch(/^first /);
  expect(text.endsWith('élast')).toBe(true);
  for (const unwanted of [claim.token, box.adminToken, '\ufffd']) expect(text.includes(unwanted)).toBe(false);
  expect((totalBytes - droppedBytes) / 2 ** 20).toSatisfy((keptMiB) => keptMiB >= 2 && keptMiB < 2.05);
});
