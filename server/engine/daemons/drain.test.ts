import { expect } from 'vitest';
import { test } from '../../testing/box';

const drain = (box, daemon, fields) => box.act('drain', { daemonIds: [daemon.id], ...fields });

test('a drained daemon claims nothing more, and is drained only when its last attempt ends', async ({
  box,
}) => {
  const daemon = await box.daemon();
  await box.tasks(10);
  const { claims } = await box.poll(daemon, { maxTasks: 2 });
  await drain(box, daemon);

  for (const claim of claims) {
    expect(await box.poll(daemon, { maxTasks: 5 })).toMatchObject({
      state: 'draining',
      exit: false,
      claims: [],
    });
    await box.end(claim, 'complete');
  }
  expect(await box.poll(daemon)).toMatchObject({ state: 'drained', exit: false, claims: [] });
  await box.act('resume', { daemonIds: [daemon.id] });
  expect((await box.poll(daemon)).claims).toHaveLength(1);
});

test('a draining daemon still gets its own signals, but not those of its queue', async ({ box }) => {
  const daemon = await box.daemon();
  await drain(box, daemon);
  await box.signal({ queue: 'work' });
  const own = await box.signal({ daemonName: daemon.name });
  expect((await box.poll(daemon)).signals).toMatchObject([{ id: own.id }]);
});

test('a deadline hands a hung task to another daemon, and counts no failure', async ({ box }) => {
  const [hung, other, task] = [await box.daemon('hung'), await box.daemon('other'), await box.task()];
  const claim = await box.claim(hung);
  await drain(box, hung, { deadlineMs: 30_000 });
  await box.sweep();
  expect((await box.heartbeat(hung, claim)).abort).toEqual([]);

  await box.advance(31_000);
  await box.sweep();
  expect(await box.heartbeat(hung, claim)).toMatchObject({ state: 'draining', abort: [claim.attemptId] });
  expect(await box.heartbeat(hung)).toMatchObject({ state: 'drained' });
  expect((await box.claim(other)).task).toMatchObject({ id: task.id, consecutiveFailures: 0 });
  expect((await box.read(task)).attempts[0].outcome).toBe('revoked');
});

test('a drain outlives a restart of the daemon and of the server', async ({ box }) => {
  const first = await box.daemon();
  await box.tasks(2);
  const claim = await box.claim(first);
  await drain(box, first);
  await box.restart();

  const second = await box.daemon();
  expect(second).toMatchObject({ generation: 2, state: 'draining' });
  await box.end(claim, 'complete');
  expect(await box.poll(second)).toMatchObject({ state: 'drained', claims: [] });
});

test('a drain with restart binds one generation, which is told to exit', async ({ box }) => {
  const first = await box.daemon();
  await box.task();
  await drain(box, first, { restart: true });
  expect(await box.poll(first)).toMatchObject({ exit: true, claims: [] });
  expect((await box.poll(await box.daemon())).claims).toHaveLength(1);
});
