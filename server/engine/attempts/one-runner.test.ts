import { describe, expect } from 'vitest';
import { test } from '../../testing/box';

/** A task whose attempt on `old` has just been revoked, and another daemon that wants it. */
async function revoked(box) {
  const [task, old, next] = [await box.task(), await box.daemon('old'), await box.daemon('next')];
  const claim = await box.claim(old);
  await box.act('drain', { daemonIds: [old.id], deadlineMs: 0 });
  return { task, old, next, claim };
}

const refused = (call) => expect(call).rejects.toMatchObject({ code: 'lease_lost' });

describe('a task that is taken from its daemon', () => {
  const waysToLetGo = {
    'leaves it out of a heartbeat, having been told to abort it': async (box, { old, claim }) => {
      await box.heartbeat(old, claim);
      await box.heartbeat(old);
    },
    'reports an ending': (box, { claim }) => refused(box.end(claim, 'release')),
    'settles it': (box, { claim }) =>
      box.post('/attempts/settle', { items: [{ attemptId: claim.attemptId, outcome: 'completed' }] }),
    'says goodbye': (box, { old }) => box.post(`/daemons/${old.id}/stop`),
    'lets the lease run out': async (box) => {
      await box.advance(60_000);
      await box.sweep();
    },
  };

  test.for(Object.keys(waysToLetGo))(
    'is not claimed, nor is the drain over, until the daemon %s',
    async (way, { box }) => {
      const scene = await revoked(box);
      const { task, old, next } = scene;
      expect(await box.claim(next)).toBeUndefined();
      expect((await box.get(`/tasks/${task.id}/why`)).summary).toMatch(
        /may still be running on old\. .* or in \d+ [sm]/,
      );
      expect((await box.read(old)).state).toBe('draining');

      await waysToLetGo[way](box, scene);
      expect((await box.read(old)).state).not.toBe('draining');
      expect((await box.claim(next)).task.id).toBe(task.id);
    },
  );

  test('stays with it while nothing shows that the work has stopped', async ({ box }) => {
    const { old, next, claim } = await revoked(box);
    await box.heartbeat(old);
    await box.heartbeat(old, claim);
    await box.heartbeat(next);
    await refused(box.as(claim.token).end(claim, 'complete'));
    await box.post(`/daemons/${old.id}/stop`, { stillRunning: [claim.attemptId] });
    await box.advance(55_000);
    await box.sweep();
    expect(await box.claim(next)).toBeUndefined();

    await box.advance(5000);
    expect(await box.claim(next)).toBeDefined();
  });

  test('wakes a waiting poll when it is let go', async ({ box }) => {
    const { next, claim } = await revoked(box);
    const waiting = box.poll(next, { waitMs: 25_000 });
    await expect.poll(async () => (await box.read(next)).lastSeenAt).not.toBe(next.lastSeenAt);
    await refused(box.end(claim, 'release'));
    expect((await waiting).claims).toHaveLength(1);
  });

  test.for(['hold', 'cancel'])('waits as well when a %s is undone', async (type, { box }) => {
    const [task, daemon] = [await box.task(), await box.daemon()];
    await box.claim(daemon);
    await box.undo(await box.act(type, { taskIds: [task.id] }));
    expect((await box.read(task)).state).toBe('ready');
    expect(await box.claim(daemon)).toBeUndefined();
  });
});

describe('a signal that an attempt used', () => {
  async function signalled(box) {
    const [task, daemon] = [await box.task(), await box.daemon()];
    const signal = await box.signal({ taskId: task.id });
    return { task, daemon, signal, claim: await box.claim(daemon), signalIds: [signal.id] };
  }

  test.for([
    ['complete', {}],
    ['wait', { kind: 'other' }],
  ])('is acknowledged with the call %s', async ([call, body], { box }) => {
    const { claim, signal, signalIds } = await signalled(box);
    const others = await box.signal({ taskId: (await box.task()).id });
    await box.end(claim, call, { ...body, signalIds: [...signalIds, others.id, 'sig_unknown'] });
    expect(await Promise.all([signal, others].map(box.read))).toMatchObject([
      { state: 'acked' },
      { state: 'pending' },
    ]);
  });

  test('reaches the next attempt when the ending is refused', async ({ box }) => {
    const { task, daemon, claim, signal, signalIds } = await signalled(box);
    await expect(
      box.end(claim, 'complete', { result: 'x'.repeat(2 ** 20), signalIds }),
    ).rejects.toMatchObject({ code: 'too_large' });
    await box.act('retarget', { taskIds: [task.id], to: { queue: 'work' } });
    await expect(box.ack(signal, daemon)).rejects.toMatchObject({ code: 'conflict' });
    await refused(box.as(claim.token).post(`/signals/${signal.id}/ack`));
    await refused(box.end(claim, 'complete', { signalIds }));
    expect((await box.claim(daemon)).signals).toMatchObject([{ id: signal.id, state: 'delivered' }]);
  });

  test("is the only kind that the attempt's token may acknowledge", async ({ box }) => {
    const { claim, signal } = await signalled(box);
    const ack = ({ id }) => box.as(claim.token).post(`/signals/${id}/ack`);
    for (const to of [{ taskId: (await box.task()).id }, { daemonName: 'another' }])
      await expect(ack(await box.signal(to))).rejects.toMatchObject({ code: 'conflict' });
    expect(await ack(signal)).toMatchObject({ state: 'acked' });
  });
});

test('a token that is sent to the log in pieces is masked, and offsets stay', async ({ box }) => {
  await box.task();
  const claim = await box.claim(await box.daemon());
  const pieces = [`é ${claim.token.slice(0, 3)}`, claim.token.slice(3, 40), `${claim.token.slice(40)} end`];
  for (const text of pieces) await box.post(`/attempts/${claim.attemptId}/logs`, { text });
  const text = `é ${'*'.repeat(40)}[masked] end`;
  expect(await box.get(`/attempts/${claim.attemptId}/logs`)).toEqual({
    text,
    totalBytes: Buffer.byteLength(text),
    droppedBytes: 0,
  });
});
