import { expect } from 'vitest';
import { keyed } from './testing/fixtures';
import { toEvents } from './testing/protocols';
import { askModel, completion, setPrice, spendAll, test } from './testing/spend';

const dayMs = 86_400_000;

const finding = async (box) => (await box.list('/findings')).find(({ cause }) => cause === 'spend_cap');
const press = (box, { action }) => box.post('/actions', { ...action, reason: 'It is worth it' });
const newBrief = (box, caps, count = 1) =>
  box.post('/briefs', {
    title: 'Q3',
    body: '',
    ...caps,
    tasks: Array.from({ length: count }, (_, index) => ({ title: `Part ${index}`, queue: 'work' })),
  });

/** Its daemon reports the refusal as a failure, which shows that the work has stopped. */
const giveUp = (box, { claim }) => box.send('POST', `/attempts/${claim.attemptId}/fail`, { error: '402' });

test('under a cap of $2 the fifth call of $0.60 is refused, and raising the cap lets the task go on', async ({
  box,
  start,
  upstream,
}) => {
  const agent = await start(await box.task({ title: 'Report', maxCostUsd: 2, maxAttempts: 1 }));
  const reason = 'Task "Report" has spent $2.40, and its cap is $2.00.';
  const refusal = await spendAll(agent);
  expect(refusal).toMatchObject({
    count: 4,
    status: 402,
    error: { code: 'spend_cap', message: `Signalbox: ${reason}` },
  });
  expect(upstream.calls).toHaveLength(4);
  await giveUp(box, agent);
  expect(await box.read(agent.task)).toMatchObject({
    state: 'blocked',
    block: { cause: 'spend_cap', reason },
    consecutiveFailures: 0,
    lastError: null,
    usage: { calls: 4, costUsd: 2.4, costIsPartial: false, inputTokens: 400_000, outputTokens: 4000 },
  });

  const unblocking = await box.act('unblock', { taskIds: [agent.task.id], dryRun: true });
  expect(unblocking.warnings).toEqual([`${reason} Until that is raised, the next model call is refused.`]);

  const { summary, remedies } = await finding(box);
  expect(`${summary}.`).toBe(reason);
  expect(remedies[0]).toMatchObject({ label: 'Raise the cap', action: { type: 'adjust', maxCostUsd: 5 } });
  const report = await press(box, remedies[0]);
  expect(report.results[0].detail).toBe('Now with cost cap $5.00 (was $2.00). 1 task can go on.');
  expect(await box.list('/findings')).toEqual([]);

  const next = await start(agent.task);
  expect(next.claim.task).toMatchObject({ maxCostUsd: 5, usage: { costUsd: 2.4 } });
  expect((await spendAll(next)).count).toBe(5);
});

test('a cap is reached at exactly its amount, in dollars and in tokens', async ({ box, start }) => {
  for (const [caps, count] of [
    [{ maxCostUsd: 1.8 }, 3],
    [{ maxCostUsd: 0.1 * 6 }, 1],
    [{ maxCostUsd: 0 }, 0],
    [{ maxTokens: 202_000 }, 2],
    [{ maxTokens: 202_001, maxCostUsd: 100 }, 3],
  ])
    expect((await spendAll(await start(await box.task(caps)))).count).toBe(count);
});

test('both SDKs take the refusal as final', async ({ box, start }) => {
  const request = { model: 'mock-1', max_tokens: 9, messages: [{ role: 'user', content: 'Hello' }] };
  for (const call of [
    ({ openai }) => openai.chat.completions.create(request),
    ({ anthropic }) => anthropic.messages.create(request),
  ]) {
    const agent = await start(await box.task({ maxCostUsd: 0 }));
    let tries = 0;
    const counting = (...request) => (tries++, fetch(...request));
    await expect(call(agent.sdks({ fetch: counting }))).rejects.toMatchObject({ status: 402 });
    expect(tries).toBe(1);
  }
});

test('at a cap, what costs nothing still passes, and finished work is accepted', async ({ box, start }) => {
  const agent = await start(await box.task({ maxCostUsd: 0.5 }));
  await agent.ask(keyed('a'));
  expect(await agent.ask(keyed('a'))).toMatchObject({ status: 200, decision: 'replayed' });
  expect(await agent.ask({}, { path: '/v1/messages/count_tokens' })).toMatchObject({ status: 200 });
  expect(await box.end(agent.claim, 'complete')).toMatchObject({ state: 'done', usage: { costUsd: 0.6 } });
});

test('a cap holds over all that a task spawns, in any queue, outside its brief, and after it is done', async ({
  box,
  start,
}) => {
  const root = await start(await box.task({ title: 'Root', maxCostUsd: 1.5 }));
  await root.ask();
  const spawn = ({ claim }, fields) =>
    box.as(claim.token).task({ briefId: null, maxCostUsd: 100, ...fields });
  const child = await start(await spawn(root));
  await child.ask();
  const task = await spawn(child, { queue: 'other' });
  await box.end(root.claim, 'complete');
  const grandchild = await start(task);

  expect(await spendAll(grandchild)).toMatchObject({
    count: 1,
    error: { message: expect.stringMatching(/"Root" has spent \$1.80/) },
  });
  const costs = await Promise.all([root, child, grandchild].map(({ task }) => box.read(task)));
  expect(costs.map(({ usage }) => usage.costUsd)).toEqual([1.8, 1.2, 0.6]);

  const raise = { type: 'adjust', taskIds: [root.task.id], maxCostUsd: 9, reason: 'Mine' };
  expect((await box.as(child.claim.token).send('POST', '/actions', raise)).status).toBe(403);
  expect((await (await box.role('daemon')).send('POST', '/actions', raise)).status).toBe(403);

  await press(box, (await finding(box)).remedies[0]);
  expect(await box.read(task)).toMatchObject({ state: 'ready' });
  expect(await box.read(root.task)).toMatchObject({ state: 'done', maxCostUsd: 4 });
});

test("a child's own cap stops it and spares its parent", async ({ box, start }) => {
  const parent = await start(await box.task());
  const child = await start(await box.as(parent.claim.token).task({ maxCostUsd: 1 }));
  expect((await spendAll(child)).count).toBe(2);
  expect((await parent.ask()).status).toBe(200);
});

test("a brief's cap is one finding, whose remedy releases every task, and can be undone", async ({
  box,
  start,
}) => {
  const brief = await newBrief(box, { maxCostUsd: 1 }, 2);
  const [first, second] = [await start(brief.tasks[0]), await start(brief.tasks[1])];
  const outside = await start(await box.as(first.claim.token).task({ briefId: null }));
  expect((await spendAll(outside)).count).toBe(2);
  for (const agent of [first, second]) expect((await spendAll(agent)).count).toBe(0);
  expect(await box.read(brief)).toMatchObject({ maxCostUsd: 1, usage: { costUsd: 1.2 } });

  const before = await finding(box);
  expect(before).toMatchObject({ summary: 'Brief "Q3" has spent $1.20, and its cap is $1.00', taskCount: 3 });
  const tooLittle = await box.act('adjust', { briefIds: [brief.id], maxCostUsd: 1.1, dryRun: true });
  expect(tooLittle.results[0].detail).toMatch(/its cap is \$1.10. It can make no more model calls/);

  const report = await press(box, before.remedies[0]);
  expect(report).toMatchObject({
    summary: 'Adjusted 1 brief.',
    results: [{ detail: expect.stringMatching(/3 tasks can go on/) }],
  });
  expect(await box.list('/tasks?state=ready')).toHaveLength(3);
  await box.undo(report);
  expect(await finding(box)).toMatchObject({ key: before.key, since: before.since, taskCount: 3 });
});

test('a queue at its daily cap claims no more until the next day, or until the cap is raised', async ({
  box,
  start,
}) => {
  // Starts at noon, so that the day cannot end under the test.
  await box.advance(1.5 * dayMs - (box.services.clock.now().getTime() % dayMs));
  const agent = await start(await box.task({ maxAttempts: 1 }));
  await box.act('adjust', { filter: { queue: 'work' }, maxDailyCostUsd: 1 });
  await box.tasks(2);
  expect(await spendAll(agent)).toMatchObject({
    count: 2,
    error: { message: expect.stringMatching(/\$1.20 today/) },
  });
  await giveUp(box, agent);

  const daemon = await box.daemon();
  expect(await box.claim(daemon)).toBeUndefined();
  expect(await box.read(agent.task)).toMatchObject({ state: 'ready', consecutiveFailures: 0 });
  expect((await box.get(`/tasks/${agent.task.id}/why`)).chain[0].note).toMatch(/has reached its daily cap/);
  expect(await box.list('/queues')).toMatchObject([
    { claimable: 0, maxDailyCostUsd: 1, usage: { costUsd: 1.2 } },
  ]);
  const { taskCount, remedies } = await finding(box);
  expect(taskCount).toBe(3);

  const report = await press(box, remedies[0]);
  expect((await box.list('/queues'))[0].claimable).toBe(3);
  await box.undo(report);
  expect(await box.claim(daemon)).toBeUndefined();

  await box.advance(dayMs / 2);
  expect(await finding(box)).toBeUndefined();
  expect((await spendAll(await start(agent.task))).count).toBe(2);
});

test('a cap in dollars stops a model with no price, until it is given one', async ({
  box,
  start,
  upstream,
}) => {
  const inTokens = await start(await box.task({ maxTokens: 1e6 }));
  expect((await askModel(inTokens, 'Next-1')).status).toBe(200);

  const agent = await start(await box.task({ maxCostUsd: 2 }));
  expect(await askModel(agent, 'Next-1')).toMatchObject({
    status: 402,
    body: expect.stringMatching(/no price for the model/),
  });
  expect(upstream.calls).toHaveLength(1);
  expect((await finding(box)).summary).toMatch(/no price for the model "Next-1"$/);
  expect((await finding(box)).evidence[0]).toMatch(/^Give the model a price in Settings/);
  expect((await box.get('/prices')).missing).toEqual(['next-1']);

  expect(await setPrice(box, 'other')).toMatchObject({ releasedCount: 0 });
  expect(await setPrice(box, 'next-1')).toMatchObject({ releasedCount: 1 });
  await giveUp(box, agent);
  expect((await askModel(await start(agent.task), 'Next-1')).status).toBe(200);
});

test('an upstream that never states usage cannot void a cap', async ({ box, start, upstream }) => {
  upstream.otherwise = (call) => call.send(200, completion({ usage: undefined }));
  const agent = await start(await box.task({ maxTokens: 1000 }));
  expect(await spendAll(agent)).toMatchObject({
    count: 3,
    error: { message: expect.stringMatching(/3 answers stated no usage/) },
  });
  expect((await finding(box)).remedies[0].label).toBe('Unblock');
});

test('a usage of zeros is an unknown cost', async ({ box, start, upstream }) => {
  upstream.otherwise = (call) =>
    call.send(200, completion({ usage: { prompt_tokens: 0, completion_tokens: 0 } }));
  const agent = await start(await box.task({ maxCostUsd: 2 }));
  expect((await spendAll(agent)).count).toBe(3);
  expect((await box.read(agent.task)).usage).toMatchObject({ costUsd: null, uncountedCalls: 3 });
});

const events = { 'content-type': 'text/event-stream' };
const breakOff = (call) =>
  call.send(200, toEvents({ choices: [{ index: 0, delta: { content: 'So' } }] }), events);
const tryStream = (agent) => agent.ask({}, { stream: true }).catch(() => ({ status: 'cut' }));

test('an agent that hangs up on every stream is stopped, while the streams are still open', async ({
  box,
  start,
  upstream,
}) => {
  upstream.otherwise = (call) => call.stream();
  const agent = await start(await box.task({ maxCostUsd: 2 }));
  for (let count = 1; count <= 10; count++) {
    const connection = new AbortController();
    await agent.open({}, { stream: true, prompt: `Try ${count}`, signal: connection.signal });
    connection.abort();
    await expect.poll(() => box.db.modelCall.count({ where: { abandoned: true } })).toBe(count);
  }
  expect(await spendAll(agent)).toMatchObject({ count: 0, status: 402 });
  expect((await finding(box)).summary).toMatch(/too many calls were cut short or stated no usage/);
});

test('calls without usage add up over the tasks under a cap, and an unblock allows a few more', async ({
  box,
  start,
  upstream,
}) => {
  const { tasks } = await newBrief(box, { maxCostUsd: 50 }, 2);
  const [first, second] = [await start(tasks[0]), await start(tasks[1])];
  // Each of these two calls allows one more. A refusal inside a stream is free, and not unknown.
  await first.ask();
  const error = { code: 'rate_limit_exceeded', message: 'Rate limit reached' };
  upstream.plan((call) => call.send(200, toEvents({ error }), events));
  await tryStream(first);
  expect((await box.read(first.task)).usage).toMatchObject({ calls: 2, uncountedCalls: 0 });
  upstream.otherwise = breakOff;
  for (let count = 0; count < 12; count++)
    expect((await tryStream(count < 6 ? first : second)).status).toBe('cut');
  expect((await tryStream(second)).status).toBe(402);

  async function unblock(agent) {
    await giveUp(box, agent);
    await press(box, (await finding(box)).remedies[0]);
    return start(agent.task);
  }
  const again = await unblock(second);
  for (const status of ['cut', 'cut', 'cut', 402]) expect((await tryStream(again)).status).toBe(status);

  upstream.otherwise = (call) => call.send(200, completion());
  const mended = await unblock(again);
  for (const agent of [mended, mended, mended, mended, first]) expect((await agent.ask()).status).toBe(200);
});

test('a cap that is negative, or not a number, is refused by name', async ({ box }) => {
  const task = await box.task();
  for (const [request, detail] of [
    [() => box.task({ maxCostUsd: -1 }), 'maxCostUsd: Must not be negative'],
    [() => box.task({ maxTokens: 1.5 }), /^maxTokens: /],
    [() => newBrief(box, { maxCostUsd: '$2' }), /^maxCostUsd: .*number/],
    [() => box.act('adjust', { taskIds: [task.id], maxTokens: -1 }), /^maxTokens: /],
    [() => box.act('adjust', { queues: ['work'], maxDailyCostUsd: 0 }), /^maxDailyCostUsd: /],
  ])
    await expect(request()).rejects.toMatchObject({ status: 422, detail: expect.stringMatching(detail) });
});

test("twenty agents over two servers pass a brief's cap by no more than the calls in flight", async ({
  box,
  start,
  upstream,
  twin,
}) => {
  const brief = await newBrief(box, { maxCostUsd: 15 }, 20);
  const agents = [];
  for (const task of brief.tasks) agents.push(await start(task));
  const ends = await Promise.all(
    agents.map((agent, index) => spendAll(agent, { url: [box, twin][index % 2].url })),
  );

  // The 25th call reaches the cap, and each of the other 19 agents can have one under way.
  const count = upstream.calls.length;
  expect(count).toBeGreaterThanOrEqual(25);
  expect(count).toBeLessThanOrEqual(25 + 19);
  expect(ends.map(({ status }) => status)).toEqual(Array(20).fill(402));
  expect(await box.read(brief)).toMatchObject({
    taskCounts: { blocked: 20 },
    usage: { calls: count, costUsd: (count * 60) / 100 },
  });
  expect((await box.list('/queues'))[0].usage.costUsd).toBe((count * 60) / 100);
});
