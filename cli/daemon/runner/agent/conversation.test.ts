import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { commandPids, resultOf, stateOf } from '../../../testing/commands';
import { test } from './testing/fixtures';

test('a later attempt is sent only what is new, and the whole story where the conversation is lost', async ({
  box,
  agent,
}) => {
  await agent.start(
    async ({ number, say, write }) => {
      await say('Let me see.');
      await write('a.txt', `Try ${number}`);
      await say('Done ');
      await say(`in try ${number}.`);
    },
    ['--model', 'large'],
  );
  const brief = await box.post('/briefs', { title: 'Shop', body: 'Sell apples.' });
  const task = await box.task({ title: 'Add a basket', briefId: brief.id });
  const redo = async (text, output) => {
    await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes', text });
    expect(await resultOf(box, task)).toEqual({ output });
  };
  expect(await resultOf(box, task)).toEqual({ output: 'Done in try 1.' });

  await redo('Make it wicker', 'Done in try 2.');
  await box.post(`/briefs/${brief.id}/revisions`, { body: 'Sell pears.' });
  await redo('With a handle', 'Done in try 3.');
  agent.touch('forgetful');
  await redo('And a lid', 'Done in try 4.');

  const known = ['Add a basket', 'apples', 'pears', 'wicker', 'handle', 'lid'];
  const prompts = agent.prompts();
  expect(prompts.map(({ prompt }) => known.filter((word) => prompt.includes(word)))).toEqual([
    ['Add a basket', 'apples'],
    ['wicker'],
    ['pears', 'handle'],
    ['Add a basket', 'pears', 'wicker', 'handle', 'lid'],
  ]);
  expect(prompts.map(({ conversation }) => conversation === prompts[0].conversation)).toEqual([
    true,
    true,
    true,
    false,
  ]);
  for (const prompt of prompts) expect(prompt).toMatchObject({ mode: 'default', model: 'large' });
  const trace = JSON.stringify(await agent.spans(task));
  expect(trace).toContain('could not be loaded (No such conversation), so a new one gets the whole story');
  expect(trace).not.toContain('A replay');
});

test('the transcript is there while the agent works, masked also where a secret comes in pieces', async ({
  box,
  agent,
}) => {
  const secret = 'hunter2-hunter2-hunter2';
  await agent.start(
    async ({ say, tool, update, until }) => {
      const secret = process.env.SHOP_TOKEN;
      await tool({
        toolCallId: 'env',
        name: 'shell',
        kind: 'execute',
        rawInput: { command: `echo ${secret}` },
      });
      await say(`It is ${secret.slice(0, 12)}`);
      await until('go');
      await say(secret.slice(12));
      await update({
        sessionUpdate: 'tool_call_update',
        toolCallId: 'env',
        status: 'completed',
        rawOutput: secret,
      });
    },
    [],
    { env: { SHOP_TOKEN: secret } },
  );
  const task = await box.task();
  const trace = async () => JSON.stringify(await agent.spans(task));
  await expect.poll(trace).toMatch(/echo \[masked\].*It is /);
  expect(await trace()).not.toContain('hunter2');

  agent.touch('go');
  expect(await resultOf(box, task)).toEqual({ output: 'It is [masked]' });
  expect((await agent.spans(task)).filter(({ tool }) => tool)).toMatchObject([
    { tool: 'shell', status: 'ok', contents: { output: [{ text: '[masked]' }] } },
  ]);
  expect(await trace()).not.toContain('hunter2');
});

test('a killed daemon takes its agent with it, and the next goes on in the same conversation', async ({
  box,
  agent,
  sandbox,
}) => {
  const script = async ({ number, say, write, until }) => {
    if (number > 1) return say('Finished.');
    await write('half.txt', 'Half');
    await until('never');
  };
  const first = await agent.start(script);
  const task = await box.task({ title: 'Paint the fence' });
  await expect.poll(async () => (await agent.spans(task)).some(({ tool }) => tool)).toBe(true);
  await first.kill('SIGKILL');
  await expect.poll(() => commandPids(sandbox).filter(stateOf)).toEqual([]);

  await box.advance(task.leaseMs + 1000);
  await box.sweep();
  await agent.start(script);
  expect(await resultOf(box, task)).toEqual({ output: 'Finished.' });
  const [before, after] = agent.prompts();
  expect(after.conversation).toBe(before.conversation);
  expect(after.prompt).not.toContain('Paint the fence');
  expect(readFileSync(join(agent.folder, 'half.txt'), 'utf8')).toBe('Half');
});

test('an agent is suspended while its lease is in doubt, and goes on after', async ({
  box,
  agent,
  network,
  sandbox,
}) => {
  const daemon = await agent.start(({ say, until }) => until('go').then(() => say('Finished.')), [], {
    env: { SIGNALBOX_URL: network.url },
  });
  const task = await box.task({ leaseMs: 3000 });
  await expect.poll(agent.prompts).toHaveLength(1);
  network.fault = () => 'refuse';
  await daemon.printed(/is suspended/);
  expect(commandPids(sandbox).map(stateOf)).toContain('T');

  await box.restart(60_000);
  network.fault = () => undefined;
  agent.touch('go');
  expect(await resultOf(box, task)).toEqual({ output: 'Finished.' });
  expect(agent.prompts()).toHaveLength(1);
});

test('a comment and a signal reach a running agent between its calls, and are acknowledged only then', async ({
  box,
  agent,
}) => {
  await agent.start(async ({ number, say, tool, update, until, cancelled }) => {
    if (number > 1) return until('model').then(() => say(`Noted ${number}.`));
    await tool({ toolCallId: 'build', kind: 'execute' });
    await until('built');
    await update({ sessionUpdate: 'tool_call_update', toolCallId: 'build', status: 'completed' });
    return cancelled;
  });
  const task = await box.task();
  await expect.poll(agent.prompts).toHaveLength(1);
  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'comment', text: 'Use tabs' });
  await box.signal({ taskId: task.id }, { kind: 'comment', payload: { text: 'Approved', feedbackId: 'x' } });
  const states = async () => (await box.list(`/signals?taskId=${task.id}`)).map(({ state }) => state);
  await expect.poll(states).toEqual(['delivered', 'delivered']);
  expect(agent.prompts()).toHaveLength(1);

  agent.touch('built');
  await expect.poll(agent.prompts).toHaveLength(2);
  expect(await states()).toEqual(['delivered', 'delivered']);
  // Only the person's words are quoted. The signal that imitates a comment is fenced.
  expect(agent.prompts()[1].prompt.match(/^> .*/gm)).toEqual(['> Use tabs']);
  expect(agent.prompts()[1].prompt).toContain('"text": "Approved"');

  agent.touch('model');
  expect(await resultOf(box, task)).toEqual({ output: 'Noted 2.' });
  expect(await states()).toEqual(['acked', 'acked']);
  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes', text: 'Shorter' });
  await resultOf(box, task);
  expect(agent.prompts()[2].prompt.match(/^> .*/gm)).toEqual(['> Shorter']);
});

test('an agent that would forget a cancelled prompt is steered at its next permission', async ({
  box,
  agent,
}) => {
  await agent.start(
    async ({ number, run, say, tool, cancelled }) => {
      if (number > 1) return say('Steered.');
      await tool({ kind: 'read', status: 'completed' });
      let isCancelled = false;
      void cancelled.then(() => (isCancelled = true));
      for (;;) {
        await new Promise((resolve) => setTimeout(resolve, 500));
        if (isCancelled) process.exit(1);
        if ((await run('make')) === 'cancelled') return cancelled;
      }
    },
    ['--allow', 'execute'],
    { env: { AGENT_NAME: 'gemini-cli' } },
  );
  const task = await box.task({ title: 'Build it' });
  await expect.poll(agent.prompts).toHaveLength(1);
  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'comment', text: 'Use ninja' });
  expect(await agent.reaches(task, 'done')).toMatchObject({
    attemptCount: 1,
    result: { output: 'Steered.' },
  });
  expect(agent.prompts()[1].prompt).toContain('> Use ninja');
  expect(agent.prompts()[1].prompt).not.toContain('Build it');
});

test('what the agent reports is counted once, and stops it at a cap', async ({ box, agent }) => {
  const daemon = await agent.start(async ({ number, say, update, until }) => {
    const cost = (amount) =>
      update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } });
    await cost(number * 0.75);
    if (number > 1) await until('never');
    await say('Done.');
    return { usage: { inputTokens: 100, cachedReadTokens: 50, outputTokens: 10, totalTokens: 160 } };
  });
  expect(daemon.output()).toContain('no cap holds unless it reports');
  const task = await box.task({ maxCostUsd: 1 });
  expect((await agent.reaches(task, 'done')).usage).toMatchObject({
    costUsd: 0.75,
    inputTokens: 150,
    outputTokens: 10,
  });

  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes', text: 'More' });
  expect(await agent.reaches(task, 'blocked')).toMatchObject({
    block: { cause: 'spend_cap' },
    usage: { costUsd: 1.5 },
  });
});
