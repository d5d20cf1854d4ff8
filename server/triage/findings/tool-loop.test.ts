import { expect } from 'vitest';
import { test } from '../../provenance/gateway/testing/fixtures';
import { postSpans, span } from '../../provenance/spans/testing/otlp';

let serial = 0;
const failing = () => ({ name: 'shell', input: { command: 'npm test' }, output: `1 failed (${++serial}ms)` });
const edit = () => ({ name: 'edit', input: { path: 'a.ts' }, output: 'Saved' });
const rounds = (count, ...makers) => Array.from({ length: count }, () => makers.map((make) => make())).flat();

/** Each reports calls of the agent's attempt in its own way. */
function sourcesOf({ box, agent }, opening = 'Fix it') {
  const path = `/attempts/${agent.claim.attemptId}`;
  const messages = [{ role: 'user', content: opening }];
  const request = () => agent.ask({}, { body: JSON.stringify({ model: 'gpt-4o', messages }) });
  return {
    request,
    async gateway(calls) {
      for (const { name, input, output } of calls) {
        const call = { id: 'call_0', function: { name, arguments: JSON.stringify(input) } };
        messages.push(
          { role: 'assistant', tool_calls: [call] },
          { role: 'tool', tool_call_id: call.id, content: output },
        );
        await request();
      }
    },
    transcript: (calls) =>
      box.post(`${path}/transcript`, {
        items: calls.map((call) => ({ id: `call ${++serial}`, type: 'tool', status: 'ok', ...call })),
      }),
    spans: (calls) =>
      postSpans(
        box,
        calls.map(({ name, input, output }) =>
          span(++serial, {
            attributes: { 'tool.name': name, 'input.value': JSON.stringify(input), 'output.value': output },
          }),
        ),
        agent.claim.token,
      ),
    async turns(calls) {
      const turn = await box.post(`${path}/turns`);
      const results = [];
      for (const { name, input, output } of calls) {
        const { id } = await box.post(`/turns/${turn.id}/calls`, { tool: name, arguments: input });
        results.push({ callId: id, ok: true, output });
      }
      await box.post(`/turns/${turn.id}/commit`, { results });
    },
  };
}

const loops = async (box) => (await box.list('/findings')).filter(({ cause }) => cause === 'tool_loop');

test.for(['gateway', 'transcript', 'spans', 'turns'])(
  'a loop that is seen by %s is a finding at ten rounds, and is stopped at the limit',
  async (source, { box, agent }) => {
    const report = sourcesOf({ box, agent })[source];
    await box.act('adjust', { taskIds: [agent.task.id], loopLimit: 11 });
    await report(rounds(9, failing));
    expect(await loops(box)).toEqual([]);
    await report([failing()]);
    expect(await loops(box)).toMatchObject([
      { severity: 'critical', summary: expect.stringContaining('shell npm test') },
    ]);
    await report([failing()]);
    expect(await box.read(agent.task)).toMatchObject({
      block: { cause: 'tool_loop' },
      consecutiveFailures: 0,
      attempts: [{ outcome: 'revoked' }],
    });
    expect((await loops(box))[0].remedies[0].label).toBe('Advise and unblock');
  },
);

test('a call that two sources see counts once, as does a request that is sent again', async ({
  box,
  agent,
}) => {
  const { gateway, transcript, request } = sourcesOf({ box, agent });
  const calls = rounds(10, failing);
  await transcript(calls.slice(1));
  await gateway(calls.slice(1));
  await request();
  expect(await loops(box)).toEqual([]);
  await gateway([failing()]);
  const [{ evidence }] = await loops(box);
  expect(evidence[0]).toMatch(
    /^It has made the same call 10 times in a row.* The loop has cost \$0\.\d+, in 10 model calls/,
  );
});

test('conversations that each make the same call once are no loop', async ({ box, agent }) => {
  for (let item = 0; item < 11; item++) await sourcesOf({ box, agent }, `Item ${item}`).gateway([edit()]);
  expect(await loops(box)).toEqual([]);
});

test('an edit that alternates with a failing test is a loop, and advice or a stop ends it', async ({
  box,
  agent,
}) => {
  const { transcript } = sourcesOf({ box, agent });
  await transcript(rounds(10, edit, failing));
  const [{ remedies, summary }] = await loops(box);
  expect(summary).toContain('edit a.ts, then shell npm test');
  await box.post('/actions', { ...remedies[0].action, reason: 'Look at the clock' });
  expect(await box.list('/signals')).toMatchObject([
    { kind: 'comment', payload: { text: 'Look at the clock' } },
  ]);
  expect((await loops(box))[0].evidence).toContain('The agent has not read the advice of admin.');
  await transcript([{ ...failing(), output: 'All passed' }]);
  expect(await loops(box)).toEqual([]);

  await transcript(rounds(10, failing));
  await box.post('/actions', { ...remedies[1].action, reason: 'Enough' });
  expect(await transcript([])).toEqual({ stopped: 'admin put the task on hold: Enough' });
  expect(await loops(box)).toEqual([]);
});

test('polling is healthy, whether its status moves or it waits a minute', async ({ box, agent }) => {
  const { transcript } = sourcesOf({ box, agent });
  await transcript(rounds(40, () => ({ ...failing(), output: `${++serial}% done` })));
  for (const call of rounds(11, failing)) {
    await box.advance(60_000);
    await transcript([call]);
  }
  expect(await loops(box)).toEqual([]);
  expect((await box.read(agent.task)).state).toBe('running');
});

test('the limit is 30 unless it is off, and raising it lets a stopped task go on', async ({ box, agent }) => {
  const { transcript } = sourcesOf({ box, agent });
  expect(await transcript(rounds(29, failing))).toEqual({ stopped: null });
  const off = await box.act('adjust', { taskIds: [agent.task.id], loopLimit: 0 });
  expect(await transcript(rounds(5, failing))).toEqual({ stopped: null });
  await box.undo(off);
  expect((await transcript([failing()])).stopped).toMatch(/^It made the same call 35 times/);
  await box.act('adjust', { taskIds: [agent.task.id], loopLimit: 100 });
  expect((await box.read(agent.task)).state).toBe('ready');
});

test('a repeat is no progress, nor is what comes with it', async ({ box, agent }) => {
  const { transcript, request } = sourcesOf({ box, agent });
  const progressAt = async () => (await box.read(agent.task)).attempts[0].progressAt;
  await transcript([failing()]);
  const first = await progressAt();
  await box.advance(5000);
  await transcript([failing()]);
  await request();
  await box.end(agent.claim, 'logs', { text: 'Trying again' });
  await box.end(agent.claim, 'progress', { note: 'Nearly there' });
  expect(await progressAt()).toBe(first);
  await transcript([edit()]);
  expect(Date.parse(await progressAt())).toBeGreaterThanOrEqual(Date.parse(first) + 5000);
});
