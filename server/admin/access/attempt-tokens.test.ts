import { expect } from 'vitest';
import { postSpans, span } from '../../provenance/spans/testing/otlp';
import { test as base } from '../../testing/box';

const forbidden = (call) => expect(call).rejects.toMatchObject({ status: 403, code: 'forbidden' });

const test = base.extend({
  /** Two tasks of one brief and one of none, all held by one daemon, and a client with the first one's token. */
  async held({ box }, use) {
    const tasks = ['Own', 'Sibling'].map((title) => ({ title, queue: 'work' }));
    const brief = await box.post('/briefs', { title: 'A brief', body: 'Text', tasks });
    await box.task({ title: 'Foreign' });
    const daemon = await box.daemon();
    const [own, sibling, foreign] = (await box.poll(daemon, { maxTasks: 3 })).claims;
    await use({ brief, daemon, own, sibling, foreign, agent: box.as(own.token) });
  },
});

const endings = {
  complete: {},
  fail: { error: 'No' },
  block: { reason: 'No' },
  release: {},
  wait: { kind: 'go' },
};

/** Every write in an attempt's name but those that end it. */
const writes = ({ attemptId }, turn) => [
  [`/attempts/${attemptId}/progress`, { note: 'A note' }],
  [`/attempts/${attemptId}/logs`, { text: 'A line' }],
  [`/turns/${turn.id}/calls`, { tool: 'search' }],
  [`/turns/${turn.id}/commit`, {}],
  [`/attempts/${attemptId}/turns`, {}],
];
const reads = ({ attemptId }) => ['', '/logs', '/result'].map((rest) => `/attempts/${attemptId}${rest}`);

test("it reaches its own attempt, and not a sibling's at the same daemon", async ({
  box,
  held: { own, sibling, agent },
}) => {
  for (const [path, body] of writes(own, await agent.end(own, 'turns'))) await agent.post(path, body);
  expect(await agent.get(`/attempts/${own.attemptId}/logs`)).toMatchObject({ text: 'A line' });

  const turn = await box.end(sibling, 'turns');
  for (const [path, body] of writes(sibling, turn)) await forbidden(agent.post(path, body));
  await forbidden(agent.post(`/turns/${turn.id}/rollback`, { cause: 'other', detail: 'No' }));
  for (const [verb, body] of Object.entries(endings)) await forbidden(agent.end(sibling, verb, body));
  for (const path of reads(sibling)) await forbidden(agent.get(path));
  expect(
    (await postSpans(box, [span(1, { traceId: sibling.traceparent.split('-')[1] })], own.token)).status,
  ).toBe(403);

  const items = [sibling, own].map(({ attemptId }) => ({ attemptId, outcome: 'completed' }));
  expect((await agent.post('/attempts/settle', { items })).items).toMatchObject([
    { code: 'forbidden' },
    { ok: true },
  ]);
});

test("its secret opens nothing under another attempt's id", async ({ box, held: { own, sibling } }) => {
  const altered = box.as(own.token.replace(own.attemptId, sibling.attemptId));
  await expect(altered.end(sibling, 'complete')).rejects.toMatchObject({ status: 401 });
});

test('it names only tasks of its brief, and those that it created', async ({ box, held }) => {
  const { brief, sibling, foreign, agent } = held;
  const child = await agent.task({ dependsOn: [sibling.task.id] });
  expect(child.briefId).toBe(brief.id);
  const loose = await agent.task({ briefId: null });
  for (const { id } of [sibling.task, child, loose]) await agent.signal({ taskId: id });
  await agent.post(`/tasks/${child.id}/dependencies`, { dependsOn: [loose.id] });

  const elsewhere = await box.post('/briefs', { title: 'Another', body: 'Text' });
  await forbidden(agent.task({ briefId: elsewhere.id }));
  await forbidden(agent.task({ dependsOn: [foreign.task.id] }));
  await forbidden(agent.signal({ taskId: foreign.task.id }));
  await forbidden(agent.post(`/tasks/${foreign.task.id}/dependencies`, { dependsOn: [child.id] }));
  await forbidden(agent.post(`/tasks/${child.id}/dependencies`, { dependsOn: [foreign.task.id] }));
});

test('two tasks with no brief are not of one brief', async ({ box, held: { foreign } }) => {
  await forbidden(box.as(foreign.token).signal({ taskId: (await box.task()).id }));
});

test('it reads the results that its claim named, and waits only for what its task sent', async ({
  box,
  held,
}) => {
  const { daemon, own, sibling, foreign } = held;
  for (const claim of [own, sibling]) await box.end(claim, 'complete', { result: claim.task.title });
  await box.task({ dependsOn: [own.task.id] });
  const claim = await box.claim(daemon);
  const agent = box.as(claim.token);
  expect(await agent.get(`/attempts/${own.attemptId}/result`)).toEqual({ result: 'Own' });
  await forbidden(agent.get(`/attempts/${sibling.attemptId}/result`));

  const signal = await box.as(foreign.token).signal({ queue: 'work' });
  expect(signal.from).toBe('worker #1');
  await forbidden(agent.end(claim, 'wait', { signalId: signal.id }));
});

test.for(Object.keys(endings))(
  'after %s, it only repeats that call and flushes spans',
  async (ending, { box, held: { own, sibling, agent } }) => {
    const turn = await agent.end(own, 'turns');
    const { state } = await agent.end(own, ending, endings[ending]);
    const leaseLost = (call) => expect(call).rejects.toMatchObject({ status: 409, code: 'lease_lost' });

    for (const [path, body] of writes(own, turn)) await leaseLost(agent.post(path, body));
    await leaseLost(agent.post(`/turns/${turn.id}/rollback`, { cause: 'other', detail: 'No' }));
    for (const [verb, body] of Object.entries(endings))
      if (verb !== ending) await leaseLost(agent.end(own, verb, body));
    for (const path of reads(own)) await leaseLost(agent.get(path));
    await leaseLost(agent.task());
    await leaseLost(agent.post('/tasks/batch', { items: [{ title: 'A task', queue: 'work' }] }));
    await leaseLost(agent.signal({ queue: 'work' }));
    await leaseLost(agent.post(`/tasks/${sibling.task.id}/dependencies`, { dependsOn: [own.task.id] }));
    await leaseLost(agent.end(sibling, 'complete'));

    expect(await agent.end(own, ending, endings[ending])).toMatchObject({ state });
    expect((await postSpans(box, [span(1)], own.token)).status).toBe(200);
    expect(await box.list(`/attempts/${own.attemptId}/spans`)).toHaveLength(1);
  },
);

test('no table holds a token, whether it was claimed under an idempotency key or printed by the agent', async ({
  box,
}) => {
  await box.task();
  const { token } = await box.post('/tokens', { name: 'fleet', role: 'daemon' }, { 'idempotency-key': 'k' });
  const daemon = await box.as(token).daemon();
  const poll = () => box.as(token).post(`/daemons/${daemon.id}/poll`, {}, { 'idempotency-key': 'k' });
  await poll();
  const [claim] = (await poll()).claims;
  const text = `${claim.token} ${token} ${box.adminToken}`;
  await box.as(claim.token).end(claim, 'logs', { text });
  await postSpans(box, [span(1, { attributes: { env: text } })], claim.token);
  await box.as(claim.token).end(claim, 'complete', { result: { [claim.token]: text } });

  const tables = await box.db.$queryRaw`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`;
  let stored = '';
  for (const { tablename } of tables)
    stored += JSON.stringify(await box.db.$queryRawUnsafe(`SELECT t::text FROM "${tablename}" t`));
  expect(stored).toContain('[masked] [masked] [masked]');
  for (const secret of text.split(' '))
    for (const form of [secret, Buffer.from(secret).toString('hex')]) expect(stored).not.toContain(form);
});
