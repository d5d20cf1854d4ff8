import { expect } from 'vitest';
import { resultOf } from '../../../testing/commands';
import { test } from './testing/fixtures';

const decisionsOf = async (agent, task) =>
  (await agent.spans(task))
    .filter(({ tool }) => tool)
    .map(({ contents }) => contents.attributes['signalbox.tool.decision']);

test('rules and people decide, and the trace says which', async ({ box, agent }) => {
  await agent.start(
    async ({ number, request, run, say }) => {
      if (number > 1) return say(`Then ${await run('rm -rf ~')}.`);
      await request({ kind: 'edit', locations: [{ path: 'src/new.js' }] });
      await request({ kind: 'fetch', rawInput: { url: 'http://127.0.0.1/' } });
      await run('npm test');
      await run('npm test', 'Once more');
      await run('rm -rf ~');
    },
    ['--allow', 'fetch'],
  );
  const task = await box.task();
  const first = await agent.asked();
  expect(first.payload).toMatchObject({
    command: 'npm test',
    options: [{ label: 'Allow' }, { label: 'Refuse' }],
  });
  await agent.answer(first, 'allow');
  const second = await agent.asked();
  expect(second.payload.command).toBe('rm -rf ~');
  await agent.answer(second, 'refuse', 'Remove only build/');

  // It ended its turn at the refusal, which is no result: it is told why, and goes on.
  expect(await resultOf(box, task)).toEqual({ output: 'Then reject_once.' });
  expect(agent.prompts()[1].prompt).toContain('> Remove only build/');
  expect(await decisionsOf(agent, task)).toEqual([
    { allowed: true, rule: 'Editing inside the working folder' },
    { allowed: true, rule: '--allow fetch' },
    { allowed: true, questionId: first.id },
    { allowed: true, questionId: first.id },
    { allowed: false, questionId: second.id },
    { allowed: false, questionId: second.id },
  ]);
});

test('a late answer resumes the conversation, and grants that one call to that one task', async ({
  box,
  agent,
}) => {
  await agent.start(
    async ({ run, say }) =>
      (await run('make deploy')) === 'cancelled' ? { stopReason: 'cancelled' } : say('Deployed.'),
    ['--ask-wait', '100ms'],
  );
  const task = await box.task();
  const blocked = await agent.reaches(task, 'blocked');
  expect(blocked).toMatchObject({ block: { cause: 'question' }, consecutiveFailures: 0 });

  // To unblock is not to allow.
  await box.act('unblock', { taskIds: [task.id] });
  await expect.poll(agent.prompts).toHaveLength(2);
  await agent.reaches(task, 'blocked');
  await agent.answer(await agent.asked(), 'allow');
  expect(await resultOf(box, task)).toEqual({ output: 'Deployed.' });
  expect(new Set(agent.prompts().map(({ conversation }) => conversation)).size).toBe(1);

  await agent.reaches(await box.task(), 'blocked');
});

test('elicitations, ask_operator and the questions of Qwen Code all reach people', async ({ box, agent }) => {
  await agent.start(
    async ({ askOperator, elicit, request, say }) => {
      const region = await askOperator({ question: 'Which region?', options: ['eu', 'us'] });
      const { content } = await elicit('How many?', { count: { type: 'integer' } });
      const questions = [{ question: 'Which colour?', options: [{ label: 'Red' }] }];
      const { answers } = await request({ kind: 'think', rawInput: { questions } });
      await say(JSON.stringify([region, content, answers]));
    },
    ['--allow', 'all'],
  );
  const task = await box.task();
  for (const [text, option, words] of [
    ['Which region?', '2'],
    ['How many?', undefined, '3'],
    ['Which colour?', undefined, 'Teal'],
  ]) {
    const question = await agent.asked();
    expect(question.payload.text).toBe(text);
    await agent.answer(question, option, words);
  }
  expect(JSON.parse((await resultOf(box, task)).output)).toEqual(['us', { count: 3 }, { 0: 'Teal' }]);
  expect(agent.prompts()).toHaveLength(1);
});

test('a prompt that ends on a question is one, unless it has changed something', async ({ box, agent }) => {
  await agent.start(async ({ number, say, write, elicit }) => {
    if (number === 1) return say('Which database do you use?');
    if (number === 2) return void elicit('Which version?', { version: { type: 'string' } }).catch(() => {});
    await write('db.txt', 'PostgreSQL 18');
    await say('Done. Shall I add an index too?');
  });
  const task = await box.task();
  expect((await agent.reaches(task, 'blocked')).block.reason).toContain('Which database do you use?');
  await agent.answer(await agent.asked(), undefined, 'PostgreSQL');

  // Codex asks without waiting, and ends its turn.
  await agent.answer(await agent.asked(), undefined, 'Eighteen');
  expect(await resultOf(box, task)).toEqual({ output: 'Done. Shall I add an index too?' });
  expect(agent.prompts().map(({ prompt }) => prompt.match(/^> .*/gm))).toEqual([
    null,
    ['> PostgreSQL'],
    ['> Eighteen'],
  ]);
});
