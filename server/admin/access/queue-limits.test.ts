import { describe, expect } from 'vitest';
import { postSpans, span } from '../../provenance/spans/testing/otlp';
import { test as base } from '../../testing/box';

const forbidden = (call, field?) =>
  expect(call).rejects.toMatchObject({
    status: 403,
    code: 'forbidden',
    ...(field && { errors: [{ field }] }),
  });
const [low, prod] = [{ queues: ['low'] }, { queues: ['prod'] }];

const test = base.extend({
  /** A brief with a task in each of two queues, and a daemon limited to `low` that holds its one. */
  async mixed({ box }, use) {
    const tasks = [
      { title: 'Rotate the keys', queue: 'prod' },
      { title: 'Tidy up', queue: 'low', retryDelayMs: 0 },
    ];
    const brief = await box.post('/briefs', { title: 'A brief', body: 'Text', tasks });
    const { id: tokenId, token } = await box.post('/tokens', { name: 'fleet', role: 'daemon', ...low });
    const fleet = box.as(token);
    const [own, other] = [await fleet.daemon('low-1', low), await box.daemon('prod-1', prod)];
    const [claim, otherClaim] = [await fleet.claim(own), await box.claim(other)];
    const agent = box.as(claim.token);
    await use({
      brief,
      tokenId,
      token,
      fleet,
      own,
      other,
      claim,
      otherClaim,
      agent,
      callers: [fleet, agent],
    });
  },
});

test('it neither serves, fills nor signals another, and nor do its attempts', async ({ box }) => {
  const fleet = await box.role('daemon', { queues: ['work'] });
  await forbidden(fleet.daemon('worker', { queues: ['work', 'payments'] }));
  const daemon = await fleet.daemon();
  const payment = await box.task({ queue: 'payments', daemonName: daemon.name });
  expect(await fleet.claim(daemon)).toBeUndefined();

  const own = await fleet.task();
  const tasks = [
    { title: 'Fine', queue: 'work' },
    { title: 'Not', queue: 'payments' },
  ];
  await forbidden(fleet.post('/briefs', { title: 'A brief', body: 'Text', tasks }));
  for (const caller of [fleet, box.as((await fleet.claim(daemon)).token)]) {
    await forbidden(caller.task({ queue: 'payments' }));
    await forbidden(caller.post('/tasks/batch', { items: tasks }));
    await forbidden(caller.signal({ queue: 'payments' }));
    await forbidden(caller.signal({ taskId: payment.id }));
    await forbidden(caller.post(`/tasks/${payment.id}/dependencies`, { dependsOn: [own.id] }));
  }
  expect(await box.list('/tasks')).toHaveLength(2);
  expect(await box.list('/briefs')).toEqual([]);
});

test("it cannot reach another queue's result by depending on it", async ({ box }) => {
  const fleet = await box.role('daemon', { queues: ['work'] });
  const [payment, own] = [await box.task({ queue: 'payments' }), await fleet.task()];
  await forbidden(fleet.task({ dependsOn: [payment.id] }));
  await forbidden(fleet.post(`/tasks/${own.id}/dependencies`, { dependsOn: [payment.id] }));
  expect(await fleet.task({ dependsOn: [own.id] })).toMatchObject({ state: 'waiting' });
});

test("nor can its attempt, although the task is of the attempt's own brief", async ({ box, mixed }) => {
  const { agent, fleet, own, claim, otherClaim } = mixed;
  await box.end(otherClaim, 'complete', { result: 'The new key' });
  const dependsOn = [otherClaim.task.id];
  await forbidden(agent.task({ queue: 'low', dependsOn }));
  await forbidden(agent.post('/tasks/batch', { items: [{ title: 'A task', queue: 'low', dependsOn }] }));
  await forbidden(agent.post(`/tasks/${claim.task.id}/dependencies`, { dependsOn }));
  await forbidden(agent.get(`/attempts/${otherClaim.attemptId}/result`));

  await agent.task({ queue: 'low', dependsOn: [claim.task.id] });
  await agent.end(claim, 'complete', { result: 'Tidy' });
  expect(await fleet.claim(own)).toMatchObject({
    brief: { body: 'Text' },
    dependencies: [{ result: 'Tidy' }],
  });
});

test("it gets another queue's result where an operator made its task depend on that", async ({
  box,
  mixed,
}) => {
  const { fleet, own, otherClaim } = mixed;
  await box.task({ queue: 'low', dependsOn: [otherClaim.task.id] });
  await box.end(otherClaim, 'complete', { result: 'For low' });
  expect((await fleet.claim(own)).dependencies).toMatchObject([{ result: 'For low' }]);
});

test('a refusal names neither the title nor the queue of a task outside its own', async ({ box, mixed }) => {
  const { id } = mixed.otherClaim.task;
  await box.act('cancel', { taskIds: [id] });
  for (const caller of mixed.callers) {
    for (const [path, body] of [
      ['/tasks', { title: 'A task', queue: 'low', dependsOn: [id] }],
      [`/tasks/${id}/dependencies`, { dependsOn: [mixed.claim.task.id] }],
      ['/signals', { kind: 'note', to: { taskId: id } }],
    ]) {
      const answer = await caller.send('POST', path, body);
      expect(answer.status).toBe(403);
      expect(JSON.stringify(answer.body).replaceAll(id, '')).not.toMatch(/Rotate|prod|cancelled/);
    }
  }
});

test('it joins only a brief that has work in its queues, or its own empty one', async ({ box, mixed }) => {
  const { fleet, brief } = mixed;
  const text = { title: 'A brief', body: 'A secret' };
  const closed = await box.post('/briefs', { ...text, tasks: [{ title: 'A task', queue: 'prod' }] });
  for (const { id: briefId } of [closed, await box.post('/briefs', text)]) {
    await forbidden(fleet.task({ queue: 'low', briefId }), 'briefId');
    const items = [{ title: 'A task', queue: 'low', briefId }];
    await forbidden(fleet.post('/tasks/batch', { items }), 'items[0].briefId');
  }
  for (const { id: briefId } of [brief, await fleet.post('/briefs', text)])
    expect(await fleet.task({ queue: 'low', briefId })).toMatchObject({ briefId });
});

test('it signals only daemons that serve its queues and no others', async ({ box, mixed }) => {
  const { fleet, own, other, callers } = mixed;
  const outside = [
    other,
    await box.daemon('both', { queues: ['low', 'prod'] }),
    await box.daemon('oracle', { queues: [] }),
    await box.daemon('prod-1/helper', { queues: [], parentId: other.id }),
  ];
  const peer = await box.daemon('low-2', low);
  const inside = [
    own,
    peer,
    await fleet.daemon('judge', { queues: [] }),
    await box.daemon('low-2/helper', { queues: [], parentId: peer.id }),
  ];
  for (const caller of callers) {
    await forbidden(caller.signal({ daemonName: 'prod-2' }), 'to.daemonName');
    for (const { id, name } of outside) {
      await forbidden(caller.signal({ daemonName: name }), 'to.daemonName');
      await forbidden(caller.signal({ daemonId: id }), 'to.daemonId');
    }
    for (const { id, name } of inside)
      for (const to of [{ daemonName: name }, { daemonId: id }])
        expect(await caller.signal(to)).toMatchObject({ to, state: 'pending' });
  }
});

test('it does not read what a token of the same name sent to another queue', async ({ box, mixed }) => {
  const namesake = await box.role('daemon', { name: 'fleet' });
  await forbidden(mixed.fleet.read(await namesake.signal({ queue: 'prod' })));
  expect(await mixed.fleet.read(await mixed.fleet.signal({ queue: 'low' }))).toMatchObject({ from: 'fleet' });
});

test('it pins tasks to, and starts children of, only daemons that serve one of its queues', async ({
  box,
  mixed,
}) => {
  const { fleet, other, callers } = mixed;
  const both = await box.daemon('both', { queues: ['low', 'prod'] });
  for (const caller of callers) {
    await forbidden(caller.task({ queue: 'low', daemonName: other.name }), 'daemonName');
    for (const daemonName of ['both', 'low-1', 'not-started'])
      expect(await caller.task({ queue: 'low', daemonName })).toMatchObject({ daemonName });
  }
  await forbidden(fleet.daemon('child', { ...low, parentId: other.id }), 'parentId');
  const child = await fleet.daemon('child', { queues: [], parentId: both.id });
  expect(await fleet.daemon('grandchild', { queues: [], parentId: child.id })).toMatchObject({
    parentId: child.id,
  });
});

test("it adds no span to another queue's attempt by that one's traceparent", async ({ box, mixed }) => {
  const { token, claim, otherClaim } = mixed;
  const spans = [span(1, { traceId: otherClaim.traceparent.split('-')[1] })];
  for (const secret of [token, claim.token]) expect((await postSpans(box, spans, secret)).status).toBe(403);
  expect(await box.list(`/attempts/${otherClaim.attemptId}/spans`)).toEqual([]);
});

test('repeating its ending does not show what became of the task in another queue', async ({
  box,
  mixed,
}) => {
  const { claim, other, fleet, callers } = mixed;
  await fleet.end(claim, 'release');
  await box.act('retarget', { taskIds: [claim.task.id], to: { queue: 'prod' } });
  await box.run(other, 'complete', { result: 'The new key' });
  for (const caller of callers)
    await expect(caller.end(claim, 'release')).rejects.toMatchObject({ status: 409, code: 'lease_lost' });
  expect((await fleet.get(`/attempts/${claim.attemptId}`)).task.result).toBeNull();
});

describe('it does not take the name', () => {
  test("of an admin's stopped daemon of another queue, whose signals go on waiting", async ({
    box,
    mixed,
  }) => {
    const { fleet, other } = mixed;
    await box.post(`/daemons/${other.id}/stop`);
    const signal = await box.signal({ daemonName: other.name });
    for (const queues of [['low'], []]) await forbidden(fleet.daemon(other.name, { queues }), 'name');
    expect((await box.poll(await box.daemon(other.name, prod))).signals).toMatchObject([{ id: signal.id }]);
  });

  test("that a revoked token used for another queue, or for that daemon's child", async ({ box, mixed }) => {
    const { id, token } = await box.post('/tokens', { name: 'old', role: 'daemon' });
    const parent = await box.as(token).daemon('prod-2', prod);
    await box.as(token).daemon('prod-2/helper', { queues: [], parentId: parent.id });
    await box.post(`/tokens/${id}/revoke`);
    for (const name of ['prod-2', 'prod-2/helper']) await forbidden(mixed.fleet.daemon(name, low), 'name');
  });

  test('that has had no daemon, while a signal waits for it', async ({ box, mixed: { fleet } }) => {
    const signal = await box.signal({ daemonName: 'new' });
    await expect(fleet.daemon('new', low)).rejects.toThrow('a signal already waits for the name new');
    await box.act('cancel', { signalIds: [signal.id] });
    expect(await fleet.daemon('new', low)).toMatchObject({ generation: 1 });
  });

  test("that has had no daemon, while another queue's task is pinned to it", async ({
    box,
    mixed: { fleet },
  }) => {
    await box.task({ queue: 'prod', daemonName: 'prod-2' });
    await forbidden(fleet.daemon('prod-2', low), 'name');
    const pinned = await box.task({ queue: 'low', daemonName: 'low-2' });
    expect((await fleet.claim(await fleet.daemon('low-2', low))).task.id).toBe(pinned.id);
  });
});

test("a name and its signals pass through a restart, to the token's replacement, and from an admin", async ({
  box,
  mixed,
}) => {
  const { fleet, own, tokenId } = mixed;
  await fleet.daemon('low-1/helper', { queues: [], parentId: own.id });
  const signal = await box.signal({ daemonName: own.name });
  const signalsOf = async (client, name) => (await client.poll(await client.daemon(name, low))).signals;
  expect(await signalsOf(fleet, own.name)).toMatchObject([{ id: signal.id }]);

  await box.post(`/tokens/${tokenId}/revoke`);
  const next = await box.role('daemon', low);
  expect(await signalsOf(next, own.name)).toMatchObject([{ id: signal.id }]);
  expect(await next.daemon('low-1/helper', { queues: [] })).toMatchObject({ generation: 2 });

  await box.post(`/daemons/${(await box.daemon('low-2', low)).id}/stop`);
  const waiting = await box.signal({ daemonName: 'low-2' });
  expect(await signalsOf(next, 'low-2')).toMatchObject([{ id: waiting.id }]);
});
