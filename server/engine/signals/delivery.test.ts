import { expect } from 'vitest';
import { test } from '../../testing/box';
import { times } from '../../testing/race';

const inbox = async (box, daemon) => (await box.poll(daemon, { maxTasks: 0 })).signals;

test('a signal for one generation does not reach the next', async ({ box }) => {
  const first = await box.daemon();
  const stop = await box.signal({ daemonId: first.id }, { kind: 'stop' });
  const second = await box.daemon();
  const late = await box.signal({ daemonId: first.id }, { kind: 'stop' });
  expect(await inbox(box, second)).toEqual([]);
  for (const signal of [stop, late]) expect((await box.read(signal)).state).toBe('superseded');
});

test('a hundred signals to a name during a handover all arrive, with their ages', async ({ box }) => {
  const first = await box.daemon();
  const send = () => box.signal({ daemonName: 'worker' });
  const early = await times(40, send);
  await inbox(box, first);
  await box.advance(20_000);
  const [before, second, after] = await Promise.all([
    times(30, send),
    box.daemon(),
    times(30, send),
    inbox(box, first),
  ]);

  const sent = [...early, ...before, ...after].sort((a, b) => a.id.localeCompare(b.id));
  const arrived = await inbox(box, second);
  expect(arrived).toMatchObject(sent.map(({ id, createdAt }) => ({ id, createdAt })));
  expect(arrived[39].ageMs).toBeGreaterThanOrEqual(20_000);
});

test('a successor gets the signal that its predecessor died on', async ({ box }) => {
  const first = await box.daemon();
  const signal = await box.signal({ daemonName: 'worker' });
  await inbox(box, first);
  const second = await box.daemon();
  expect(await inbox(box, second)).toMatchObject([{ id: signal.id, deliveries: 2 }]);
  await expect(box.ack(signal, first)).rejects.toMatchObject({ status: 409 });
  expect(await box.ack(signal, second, 'Seen')).toMatchObject({ state: 'acked', reply: 'Seen' });
  expect((await box.ack(signal, second, 'Seen')).state).toBe('acked');
});

test("a queue's signal goes to one daemon, and to another once that one is lost", async ({ box }) => {
  const [first, second] = [await box.daemon('first'), await box.daemon('second')];
  const signal = await box.signal({ queue: 'work' });
  expect([await inbox(box, first), await inbox(box, second)]).toMatchObject([[{ id: signal.id }], []]);
  await box.advance(61_000);
  await box.heartbeat(second);
  await box.sweep();
  expect(await inbox(box, second)).toMatchObject([{ id: signal.id, holderId: second.id }]);
});

test('an unacknowledged signal is offered again at doubling intervals, five times', async ({ box }) => {
  const daemon = await box.daemon();
  const signal = await box.signal({ daemonId: daemon.id });
  await inbox(box, daemon);
  for (const seconds of [30, 60, 120, 240, 480]) {
    await box.advance(seconds * 500);
    expect(await inbox(box, daemon)).toEqual([]);
    await box.advance(seconds * 500);
    expect(await inbox(box, daemon)).toHaveLength(1);
  }
  await box.advance(86_400_000);
  expect(await inbox(box, daemon)).toEqual([]);
  expect(await box.read(signal)).toMatchObject({ state: 'delivered', deliveries: 6 });
});

test('a signal to a misspelt name ages and goes stale, and nobody is poked', async ({ box }) => {
  await box.daemon('indexer');
  const signal = await box.signal({ daemonName: 'indexr' });
  await box.advance(301_000);
  await box.sweep();
  expect(await box.list('/signals')).toMatchObject([
    { id: signal.id, state: 'pending', stale: true, pokes: 0 },
  ]);
  expect((await box.read(signal)).ageMs).toBeGreaterThan(300_000);
});

test('fifty sweeps over an ignored signal cause three pokes', async ({ box }) => {
  const daemon = await box.daemon();
  const signal = await box.signal({ daemonName: 'worker' }, { staleAfterMs: 60_000 });
  for (let pass = 0; pass < 50; pass++) {
    await box.advance(30_000);
    await box.sweep();
    for (const poke of await inbox(box, daemon)) if (poke.kind === 'poke') await box.ack(poke, daemon);
  }
  expect(await box.read(signal)).toMatchObject({ stale: true, pokes: 3, state: 'delivered' });
  expect(await box.list('/signals?kind=poke')).toHaveLength(3);
});

test("a task's signal goes to each attempt until it is acknowledged, and ends with the task", async ({
  box,
}) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  const first = await box.claim(daemon);
  const signal = await box.signal({ taskId: task.id });
  expect(await inbox(box, daemon)).toMatchObject([{ id: signal.id }]);
  await box.end(first, 'release');
  const second = await box.claim(daemon);
  expect(second.signals).toMatchObject([{ id: signal.id }]);
  await box.end(second, 'complete');
  expect((await box.read(signal)).state).toBe('cancelled');
});
