import { expect, test as pure } from 'vitest';
import { lastGatewayErrors } from '../../engine/readers/gateway-errors';
import { troubleKindOf } from '../../model/provider-trouble';
import { agentOf, startAgent } from './testing/agent';
import { test } from './testing/fixtures';
import { toEvents } from './testing/protocols';

const minute = 60_000;
const limited =
  (headers = { 'retry-after': '120' }) =>
  (call) =>
    call.send(429, { error: { message: 'Rate limit reached', code: 'rate_limit_exceeded' } }, headers);
const outOfQuota = (call) =>
  call.send(429, { error: { message: 'You exceeded your current quota', code: 'insufficient_quota' } });
const findingsOf = (box) => box.list('/findings');

async function advance(box, daemon, ms) {
  await box.advance(ms);
  await box.heartbeat(daemon);
  await box.sweep();
}

test('a rate limit is one finding, costs no task anything, and passes by itself', async ({
  box,
  upstream,
}) => {
  const tasks = await box.tasks(13, { failureLimit: 1, maxAttempts: 1 });
  const daemon = await box.daemon();
  const { claims } = await box.poll(daemon, { maxTasks: 12 });
  upstream.otherwise = limited();
  for (const claim of claims) {
    const { status, headers } = await agentOf(box, claim).ask();
    expect([status, headers.get('retry-after')]).toEqual([429, '120']);
    await box.end(claim, 'fail', { error: 'RateLimitError: 429' });
  }

  expect(await box.end(claims[0], 'fail', { error: 'RateLimitError: 429' })).toMatchObject({
    state: 'ready',
    consecutiveFailures: 0,
  });
  expect(await box.get(`/attempts/${claims[0].attemptId}`)).toMatchObject({
    outcome: 'released',
    error: 'Upstream "mock" is rate-limiting calls: 429 Rate limit reached\n\nRateLimitError: 429',
  });
  const [finding, ...others] = await findingsOf(box);
  expect(others).toEqual([]);
  expect(finding).toMatchObject({
    cause: 'provider_trouble',
    summary: 'Upstream "mock" is rate-limiting calls, and 13 tasks wait for it',
  });
  expect(finding.evidence.join('\n')).toMatch(
    /should pass in [12] m[^]*Rate limit reached[^]*"Task 1".*to mock-1/,
  );
  expect(JSON.stringify(await box.get(`/tasks/${tasks[12].id}/why`))).toContain('provider');

  await advance(box, daemon, minute);
  expect(await box.claim(daemon)).toBeUndefined();
  await advance(box, daemon, minute);
  expect(await findingsOf(box)).toEqual([]);
  expect((await box.poll(daemon, { maxTasks: 12 })).claims).toHaveLength(12);
});

test('a quota is tried less and less often, stays one finding meanwhile, and clears when calls are served', async ({
  box,
  upstream,
}) => {
  const task = await box.task({ maxAttempts: 2 });
  const daemon = await box.daemon();
  upstream.otherwise = outOfQuota;
  const keys = new Set();
  for (const minutes of [1, 1, 2, 4, 8, 10]) {
    const claim = await box.claim(daemon);
    await agentOf(box, claim).ask();
    await box.end(claim, 'fail', { error: 'No quota' });
    await advance(box, daemon, (minutes - 0.5) * minute);
    expect(await box.claim(daemon)).toBeUndefined();
    await advance(box, daemon, 0.5 * minute + 15_000);
    const findings = await findingsOf(box);
    expect(findings).toMatchObject([{ summary: expect.stringContaining('quota or credit is used up') }]);
    keys.add(findings[0].key);
    await box.db.$executeRaw`UPDATE provider_refusal SET since = since + interval '15 s'`;
  }
  expect(keys.size).toBe(1);

  upstream.otherwise = (call) => call.answer();
  await agentOf(box, await box.claim(daemon)).ask();
  expect(await findingsOf(box)).toEqual([]);
  expect(await box.read(task)).toMatchObject({ state: 'running', consecutiveFailures: 0 });
});

test('a quota stays a finding when its next try is due, behind an older task', async ({ box, upstream }) => {
  await box.tasks(2);
  const daemon = await box.daemon();
  const claim = await box.claim(daemon);
  upstream.otherwise = outOfQuota;
  await agentOf(box, claim).ask();
  await box.end(claim, 'fail', { error: 'No quota' });
  await advance(box, daemon, 1.5 * minute);
  expect(await findingsOf(box)).toMatchObject([{ cause: 'provider_trouble', taskCount: 1 }]);
});

test('the first remedy ends the wait, and other queues never waited', async ({ box, upstream }) => {
  await box.tasks(2);
  await box.task({ queue: 'other' });
  const [daemon, other] = [await box.daemon(), await box.daemon('other', { queues: ['other'] })];
  const claim = await box.claim(daemon);
  upstream.plan(limited());
  await agentOf(box, claim).ask();
  await box.end(claim, 'fail', { error: '429' });
  expect([await box.claim(daemon), await box.claim(other)]).toEqual([undefined, expect.anything()]);

  const [{ remedies }] = await findingsOf(box);
  await box.post('/actions', remedies[0].action);
  expect((await box.claim(daemon)).task.id).toBe(claim.task.id);
});

test("a failure is the task's own once a later call was answered, whatever other tasks are told", async ({
  box,
  upstream,
}) => {
  const [recovered, refused, wrong] = [await startAgent(box), await startAgent(box), await startAgent(box)];
  upstream.plan(limited({}), limited({}), limited({}), (call) =>
    call.send(400, { error: { message: 'The prompt is too long' } }),
  );
  for (const agent of [recovered, refused, wrong, wrong, recovered]) await agent.ask();
  expect(await findingsOf(box)).toEqual([]);

  const agents = [recovered, refused, wrong];
  const ids = agents.map(({ claim }) => claim.attemptId);
  const items = ids.map((attemptId) => ({ attemptId, outcome: 'failed', error: 'Exit 1' }));
  for (let times = 0; times < 2; times++)
    expect((await box.post('/attempts/settle', { items })).items.map(({ ok }) => ok)).toEqual([
      true,
      true,
      true,
    ]);
  const outcomes = await Promise.all(ids.map(async (id) => (await box.get(`/attempts/${id}`)).outcome));
  expect(outcomes).toEqual(['failed', 'released', 'failed']);
  expect([...(await lastGatewayErrors(box.db, ids)).values()]).toEqual([
    '429 Rate limit reached',
    '400 The prompt is too long',
  ]);
  expect((await box.get(`/attempts/${ids[2]}`)).error).toBe(
    "Exit 1\nThe gateway's last error: 400 The prompt is too long",
  );
});

test('an agent that is still retrying inside a stream is in the finding, and its timeout is no failure', async ({
  box,
  upstream,
}) => {
  await box.task({ timeoutMs: 10_000 });
  const daemon = await box.daemon();
  const claim = await box.claim(daemon);
  const error = { code: 'rate_limit_exceeded', message: 'Rate limit reached. Please try again in 1m30s.' };
  const failed = toEvents({ type: 'response.failed', response: { error } });
  upstream.plan((call) => call.send(200, failed, { 'content-type': 'text/event-stream' }));
  await agentOf(box, claim).ask({}, { path: '/v1/responses', stream: true });
  expect((await findingsOf(box))[0].evidence[0]).toMatch(/should pass in 1 m/);

  await box.advance(11_000);
  await box.sweep();
  expect(await box.get(`/attempts/${claim.attemptId}`)).toMatchObject({ outcome: 'released' });
  expect(await box.db.task.findFirst()).toMatchObject({
    consecutiveFailures: 0,
    stoppingAttemptId: claim.attemptId,
  });
});

test('an agent with no gateway reports its own rate limit', async ({ box }) => {
  await box.tasks(2, { maxAttempts: 1 });
  const daemon = await box.daemon();
  const rateLimited = { error: 'API Error: 429', retryAfterMs: minute, provider: 'claude' };
  expect(await box.run(daemon, 'release', { rateLimited })).toMatchObject({ state: 'ready' });

  expect(await findingsOf(box)).toMatchObject([
    { summary: 'The provider of "claude" is rate-limiting calls, and 2 tasks wait for it' },
  ]);
  expect(await box.claim(daemon)).toBeUndefined();
  await advance(box, daemon, minute);
  expect(await box.run(daemon)).toMatchObject({ state: 'done' });
  expect(await findingsOf(box)).toEqual([]);
});

pure.for([
  [429, 'Number of request tokens has exceeded your per-minute rate limit', 'rate_limit'],
  [429, 'You exceeded your current quota, please check your plan and billing details', 'quota'],
  [429, 'You exceeded your current quota. GenerateRequestsPerMinutePerProjectPerModel', 'rate_limit', 30_000],
  [429, 'You exceeded your current quota. GenerateRequestsPerDayPerProjectPerModel', 'quota', 30_000],
  [429, 'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 90000', undefined],
  [400, 'Your credit balance is too low to access the Anthropic API', 'quota'],
  [400, 'API key not valid. Please pass a valid API key.', 'key'],
  [400, 'Invalid schema for function rate_limit: overloaded', undefined],
  [401, 'invalid x-api-key', 'key'],
  [402, 'Insufficient Balance', 'quota'],
  [403, 'Your input was flagged', undefined],
  [500, 'The server had an error', undefined],
  [529, 'Overloaded', 'overload'],
  [undefined, '{"type":"overloaded_error"}', 'overload'],
  [undefined, '{"code":"context_length_exceeded"}', undefined],
])('%s %j is %s', ([status, error, kind, retryAfterMs]) => {
  expect(troubleKindOf(error, status, retryAfterMs)).toBe(kind);
});
