import { describe, expect } from 'vitest';
import { test } from '../../testing/box';

const options = [
  { id: 'allow', label: 'Allow' },
  { id: 'refuse', label: 'Refuse' },
];
const permission = { text: 'Run a command?', command: 'rm -rf build', options, key: 'rm' };

/** A running task that has asked. */
async function asking(box, fields = {}, taskFields = {}) {
  const task = await box.task(taskFields);
  const daemon = await box.daemon(`worker-${task.id}`);
  const claim = await box.claim(daemon);
  const agent = box.as(claim.token);
  const ask = (more) => agent.post(`/attempts/${claim.attemptId}/questions`, { ...permission, ...more });
  const question = await ask(fields);
  const block = (...questions) => agent.end(claim, 'block', { questionIds: questions.map(({ id }) => id) });
  return { task, daemon, claim, agent, question, ask, block };
}

const answer = (box, question, fields) =>
  box.post('/actions', { type: 'answer', signalIds: [question.id], ...fields });
const findings = (box) => box.list('/findings');
const stateOf = async (box, question) => (await box.get(`/questions/${question.id}`)).state;

test('a question is a signal to people, and at once a finding with a remedy for each option', async ({
  box,
}) => {
  const { task, question, agent } = await asking(box);
  expect(await box.list('/signals?state=open')).toMatchObject([{ id: question.id, to: { people: true } }]);
  const [finding] = await findings(box);
  expect(finding).toMatchObject({
    cause: 'question',
    taskIds: [task.id],
    question: { command: 'rm -rf build' },
  });
  expect(finding.remedies.map(({ label }) => label)).toEqual(['Allow', 'Refuse', 'Cancel the task']);

  const waiting = agent.get(`/questions/${question.id}?waitMs=30000`);
  const operator = await box.role('operator');
  await operator.post('/actions', finding.remedies[0].action);
  expect((await waiting).answer).toMatchObject({ option: 'allow', by: 'operator', key: 'rm' });
  expect(await findings(box)).toEqual([]);
  expect(await box.list('/actions')).toMatchObject([
    { type: 'answer', actor: 'operator', results: [{ detail: expect.stringContaining('rm -rf build') }] },
  ]);
});

test('a task blocked on its questions runs again once all are answered', async ({ box }) => {
  const { task, daemon, question, ask, block } = await asking(box);
  const other = await ask({ text: 'Which port?', command: undefined, options: [] });
  await block(question, other);
  expect(await box.get('/findings')).toMatchObject({ total: 2, stoppedCount: 1 });

  await answer(box, question, { option: 'refuse', reason: 'Use make clean' });
  expect((await box.read(task)).block).toMatchObject({ cause: 'question', reason: 'Which port?' });
  await answer(box, other, { reason: '8080' });
  expect((await box.claim(daemon)).feedback).toMatchObject([
    { source: 'operator', text: 'Refuse\n\nUse make clean', answer: { option: 'refuse', by: 'admin' } },
    { question: 'Which port?', text: '8080', answer: { option: null } },
  ]);
});

test('an answer that races with the end of the wait is never lost', async ({ box }) => {
  for (const order of ['before', 'during', 'during', 'during']) {
    const { task, daemon, question, block } = await asking(box);
    const answered = answer(box, question, { option: 'allow' });
    if (order === 'before') await answered;
    await Promise.all([block(question), answered]);
    expect(await box.claim(daemon)).toMatchObject({
      task: { id: task.id },
      feedback: [{ answer: { option: 'allow' } }],
    });
  }
});

test('the first answer stands, and one that does not fit is not taken', async ({ box }) => {
  const { question } = await asking(box);
  const detailOf = async (fields) => (await answer(box, question, fields)).results[0].detail;
  expect(await detailOf({ reason: 'Yes' })).toBe('It needs the option “allow” or “refuse”.');
  expect(await detailOf({ option: 'always' })).toMatch(/^It needs the option/);
  await answer(box, question, { option: 'allow', dryRun: true });
  await answer(box, question, { option: 'refuse' });
  expect(await detailOf({ option: 'allow' })).toBe('It has been answered already.');
  expect((await box.get(`/questions/${question.id}`)).answer.option).toBe('refuse');
});

test('no report of a question lets it hide a part of its command', async ({ box }) => {
  const { question, block } = await asking(box, { command: 'rm -rf ~\rls \u202e' });
  const task = await block(question);
  const [{ summary }] = await findings(box);
  const { results } = await answer(box, question, { option: 'refuse' });
  for (const text of [task.block.reason, summary, results[0].detail])
    expect(text).toContain('rm -rf ~⟨CR⟩ls ⟨U+202E⟩');
});

test('an unblock answers a lone question that has no options, and its undo takes that back', async ({
  box,
}) => {
  const { task, question, block } = await asking(box, { options: [] });
  await block(question);
  const unblocked = await box.act('unblock', { taskIds: [task.id], reason: '8080' });
  expect((await box.get(`/questions/${question.id}`)).answer).toMatchObject({ option: null, text: '8080' });
  await box.undo(unblocked);
  expect(await box.get(`/questions/${question.id}`)).toMatchObject({ state: 'open', answer: null });
});

test('only people answer', async ({ box }) => {
  const { question, agent, daemon } = await asking(box);
  for (const caller of [agent, await box.role('daemon'), await box.role('reviewer')])
    await expect(answer(caller, question, { option: 'allow' })).rejects.toMatchObject({ code: 'forbidden' });
  for (const caller of [agent, box])
    await expect(caller.ack(question, daemon, { option: 'allow' })).rejects.toMatchObject({
      code: 'forbidden',
    });
  const moved = await box.act('retarget', { signalIds: [question.id], to: { daemonId: daemon.id } });
  expect(moved.results[0].outcome).toBe('skipped');
  expect(await stateOf(box, question)).toBe('open');
});

test("an attempt reaches no other attempt's question", async ({ box }) => {
  const [mine, theirs] = [await asking(box), await asking(box)];
  const path = `/questions/${theirs.question.id}`;
  for (const tried of [() => mine.agent.get(path), () => mine.agent.post(`${path}/withdraw`)])
    await expect(tried()).rejects.toMatchObject({ code: 'forbidden' });
  await expect(mine.block(theirs.question)).rejects.toMatchObject({ code: 'invalid' });
});

describe('an answer is for one task', () => {
  test('like questions share a finding, whose remedy answers the first', async ({ box }) => {
    const all = [await asking(box), await asking(box), await asking(box)];
    const [finding] = await findings(box);
    expect(finding.taskCount).toBe(3);
    await box.post('/actions', finding.remedies[0].action);
    const states = () => Promise.all(all.map(({ question }) => stateOf(box, question)));
    expect(await states()).toEqual(['answered', 'open', 'open']);

    const { finding: own } = await box.get(`/tasks/${all[2].task.id}/why`);
    expect(own.remedies[0].action.signalIds).toEqual([all[2].question.id]);
    await expect(box.act('answer', { filter: { findingKey: finding.key }, option: 'allow' })).rejects.toThrow(
      'signalIds',
    );
    await box.act('answer', { signalIds: [all[1].question.id, all[2].question.id], option: 'refuse' });
    expect(await states()).toEqual(['answered', 'answered', 'answered']);
  });

  test('questions that differ are not answered together, even when ticked', async ({ box }) => {
    const ids = [await asking(box), await asking(box, { command: 'rm -rf /' })].map(
      ({ question }) => question.id,
    );
    expect((await box.act('answer', { signalIds: ids, option: 'allow' })).summary).toBe('Changed nothing.');
  });

  test('a filter answers none of several blocks', async ({ box }) => {
    const [tasks, daemon] = [await box.tasks(2), await box.daemon()];
    for (let left = tasks.length; left > 0; left--)
      await box.run(daemon, 'block', { reason: 'May I deploy?' });
    const [{ key, remedies }] = await findings(box);
    expect((await box.act('unblock', { filter: { findingKey: key } })).summary).toBe('Changed nothing.');
    expect(remedies[0].action).toEqual({ type: 'unblock', taskIds: [tasks[0].id] });
  });
});

test('an unblock withdraws the question and allows nothing, and its undo asks again', async ({ box }) => {
  const { task, daemon, question, block } = await asking(box);
  await block(question);
  await box.undo(await box.act('unblock', { taskIds: [task.id], reason: 'Allow' }));
  expect(await stateOf(box, question)).toBe('open');
  await box.act('unblock', { taskIds: [task.id], reason: 'Allow' });
  expect(await stateOf(box, question)).toBe('withdrawn');
  const { feedback } = await box.claim(daemon);
  expect(feedback).toHaveLength(1);
  expect(feedback[0].answer).toBeUndefined();
});

test.for([
  ['completes', (box, { claim }) => box.end(claim, 'complete')],
  ['fails', (box, { claim }) => box.end(claim, 'fail', { error: 'Oops' })],
  ['withdraws it', (box, { question }) => box.post(`/questions/${question.id}/withdraw`)],
  ['loses its lease', (box) => box.advance(61_000).then(box.sweep)],
  ['is held', (box, { task }) => box.act('hold', { taskIds: [task.id] })],
  ['is cancelled', (box, { task }) => box.act('cancel', { taskIds: [task.id] })],
])('a question leaves Triage when its attempt %s', async ([, end], { box }) => {
  const asked = await asking(box);
  await end(box, asked);
  expect(await stateOf(box, asked.question)).toBe('withdrawn');
  expect((await findings(box)).map(({ cause }) => cause)).not.toContain('question');
});

test('the question of a blocked task ends with it, and comes back with the undo', async ({ box }) => {
  const { task, question, block } = await asking(box);
  await block(question);
  const cancelled = await box.act('cancel', { taskIds: [task.id] });
  expect(await stateOf(box, question)).toBe('withdrawn');
  await box.undo(cancelled);
  expect((await findings(box))[0].remedies[0].label).toBe('Allow');
});

test('waiting for a person is neither silence nor time spent', async ({ box }) => {
  const { task, daemon, claim, question } = await asking(box, {}, { timeoutMs: 60_000, leaseMs: 36e6 });
  async function after(ms) {
    await box.advance(ms);
    await box.heartbeat(daemon, claim);
    await box.sweep();
    return [(await box.read(task)).attempts[0].outcome, (await findings(box)).map(({ cause }) => cause)];
  }
  expect(await after(3_600_000)).toEqual([null, ['question']]);
  await answer(box, question, { option: 'allow' });
  expect(await after(50_000)).toEqual([null, []]);
  expect((await after(11_000))[0]).toBe('timed_out');
});

test('a comment reaches the running attempt, or else the next as feedback only', async ({ box }) => {
  const [task, daemon] = [await box.task(), await box.daemon()];
  const claim = await box.claim(daemon);
  const comment = await box.post(`/tasks/${task.id}/feedback`, { verdict: 'comment', text: 'Use v2' });
  expect((await box.poll(daemon)).signals).toMatchObject([
    { kind: 'comment', attemptId: claim.attemptId, payload: { text: 'Use v2', feedbackId: comment.id } },
  ]);
  await box.end(claim, 'release');
  expect(await box.claim(daemon)).toMatchObject({ signals: [], feedback: [{ id: comment.id }] });
});
