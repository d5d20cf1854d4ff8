import { expect } from 'vitest';
import { postSpans, span } from '../../provenance/spans/testing/otlp';
import { test } from '../../testing/box';
import { localDaemonSecret } from './admin-token';

const forbidden = (call) => expect(call).rejects.toMatchObject({ status: 403, code: 'forbidden' });

test('one token serves many hosts, creates work, and sends signals under its own name', async ({ box }) => {
  const fleet = await box.role('daemon', { name: 'fleet' });
  const daemons = [await fleet.daemon('a', { host: 'one' }), await fleet.daemon('b', { host: 'two' })];
  await fleet.post('/briefs', {
    title: 'A brief',
    body: 'Text',
    tasks: [{ title: 'A task', queue: 'work' }],
  });
  await fleet.task();
  for (const daemon of daemons) expect(await fleet.run(daemon)).toMatchObject({ state: 'done' });

  const signal = await fleet.signal({ daemonName: 'b' });
  expect(await fleet.read(signal)).toMatchObject({ from: 'fleet' });
  await expect(fleet.signal({ daemonName: 'b' }, { from: 'admin' })).rejects.toMatchObject({ status: 422 });
});

test('a token acts only as the daemons that it registered, and an admin as any', async ({ box }) => {
  const [owner, other] = [
    await box.role('daemon', { name: 'owner' }),
    await box.role('daemon', { name: 'other' }),
  ];
  const [daemon, stranger] = [await owner.daemon(), await other.daemon('stranger')];
  const task = await box.task();
  const signal = await box.signal({ daemonName: daemon.name });
  const claim = await owner.claim(daemon);
  const turn = await owner.end(claim, 'turns');
  const attempt = `/attempts/${claim.attemptId}`;
  const trace = await box.trace(task);

  for (const path of [
    `/daemons/${daemon.id}`,
    `/signals/${signal.id}`,
    attempt,
    `${attempt}/logs`,
    `${attempt}/result`,
  ])
    await forbidden(other.get(path));
  for (const [path, body] of [
    [`/daemons/${daemon.id}/poll`],
    [`/daemons/${daemon.id}/poll`, { waitMs: 30_000 }],
    [`/daemons/${daemon.id}/heartbeat`, { attemptIds: [claim.attemptId] }],
    [`/daemons/${daemon.id}/stop`],
    [`/signals/${signal.id}/ack`, { daemonId: daemon.id }],
    [`${attempt}/complete`],
    [`${attempt}/fail`, { error: 'No' }],
    [`${attempt}/block`, { reason: 'No' }],
    [`${attempt}/release`],
    [`${attempt}/wait`, { kind: 'go' }],
    [`${attempt}/progress`, { note: 'No' }],
    [`${attempt}/logs`, { text: 'No' }],
    [`${attempt}/turns`],
    [`/turns/${turn.id}/calls`, { tool: 'search' }],
    [`/turns/${turn.id}/commit`],
    [`/turns/${turn.id}/rollback`, { cause: 'other', detail: 'No' }],
  ])
    await forbidden(other.post(path, body));

  const items = [{ attemptId: claim.attemptId, outcome: 'completed' }];
  expect((await other.post('/attempts/settle', { items })).items).toMatchObject([
    { ok: false, code: 'forbidden' },
  ]);
  expect((await other.heartbeat(stranger, claim)).abort).toEqual([claim.attemptId]);
  await expect(other.ack(signal, stranger)).rejects.toMatchObject({ status: 409 });
  const spans = [span(1, { traceId: claim.traceparent.split('-')[1] })];
  const { token } = await box.post('/tokens', { name: 'third', role: 'daemon' });
  expect((await postSpans(box, spans, token)).status).toBe(403);
  expect(await box.trace(task)).toEqual(trace);

  expect(await box.ack(signal, daemon)).toMatchObject({ state: 'acked' });
  expect(await box.end(claim, 'complete')).toMatchObject({ state: 'done' });
});

test("a name is its token's until that is revoked, even while no daemon runs under it", async ({ box }) => {
  const { id, token } = await box.post('/tokens', { name: 'owner', role: 'daemon' });
  const [owner, other] = [box.as(token), await box.role('daemon')];
  await owner.daemon();
  await forbidden(other.daemon());
  const second = await owner.daemon();
  await owner.post(`/daemons/${second.id}/stop`);
  await forbidden(other.daemon());

  await box.post(`/tokens/${id}/revoke`);
  expect(await other.daemon()).toMatchObject({ generation: 3 });
});

test('two tokens that race for a name do not both get it', async ({ box }) => {
  const rivals = [await box.role('daemon'), await box.role('daemon')];
  const answers = await Promise.all(
    rivals.map((rival) => rival.send('POST', '/daemons', { name: 'a', queues: ['work'] })),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 403]);
});

test("waiting is no way to read the reply to somebody else's signal", async ({ box }) => {
  const fleet = await box.role('daemon');
  await box.task();
  const claim = await fleet.claim(await fleet.daemon());
  const [foreign, own] = [await box.signal({ daemonName: 'b' }), await fleet.signal({ daemonName: 'b' })];
  await forbidden(fleet.end(claim, 'wait', { signalId: foreign.id }));
  expect(await fleet.end(claim, 'wait', { signalId: own.id })).toMatchObject({ state: 'waiting' });
});

test("an idempotency key is one token's own", async ({ box }) => {
  const create = (client) =>
    client.post('/tasks', { title: 'A task', queue: 'work' }, { 'idempotency-key': 'k' });
  expect((await create(await box.role('daemon'))).id).not.toBe((await create(await box.role('daemon'))).id);
});

test("the local daemons' token takes over an admin's names, and leaves its own to a fleet once they stop", async ({
  box,
}) => {
  const [local, fleet] = [box.as(localDaemonSecret(box.adminToken)), await box.role('daemon')];
  await box.daemon('worker');
  const second = await local.daemon('worker');
  await expect(fleet.daemon('worker')).rejects.toMatchObject({ code: 'forbidden' });
  await local.post(`/daemons/${second.id}/stop`);
  expect(await fleet.daemon('worker')).toMatchObject({ generation: 3 });
  await expect(local.daemon('worker')).rejects.toMatchObject({ code: 'forbidden' });
});
