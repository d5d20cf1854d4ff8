// With no gateway: the agent has a key of its own, and calls the scripted model directly.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from '../fixtures';
import { test } from './fixtures';

test('without a login it does not start', async ({ agent }) => {
  const { exitCode, stderr } = await agent.start([]).exited;
  expect([exitCode, stderr.split('\n')]).toEqual([1, [expect.stringMatching(/Run "/)]]);
});

test('it asks, is refused and steered, and outlives its daemon', async ({
  agent,
  model,
  server,
  sandbox,
}) => {
  const folder = join(sandbox.home, 'folder');
  mkdirSync(folder);
  const start = (...flags) =>
    agent.start(['--cwd', folder, '--model', agent.model, ...flags], agent.login(model.url));
  const lastRequest = () => model.requests.at(-1) ?? '';
  const hang = () => new Promise(() => {});
  // Gemini CLI is interrupted at its next call, and the others while the model thinks.
  const thinkUntilSteered = async () => {
    const comments = () => server.list(`/signals?taskId=${task.id}&kind=comment`);
    await expect.poll(comments).toHaveLength(1);
    await setTimeout(agent.name === 'gemini' ? 3000 : 60_000, null, { ref: false });
    return agent.run('touch unsteered.txt');
  };
  const daemon = start();
  await daemon.printed(/Registered/);
  let task;

  await test.step('ask_operator', async () => {
    model.will(
      agent.askOperator('Which region?'),
      ...(agent.askItself ? [agent.askItself('Which colour?')] : []),
      agent.run('touch refused.txt'),
      thinkUntilSteered,
    );
    task = await agent.task({ title: 'Paint the shed', leaseMs: 15_000, failureLimit: 5 });
    const question = await agent.asked();
    expect(question.payload.text).toBe('Which region?');
    await agent.answer(question, undefined, 'Patagonia');
    await expect.poll(lastRequest).toContain('Patagonia');
  });

  if (agent.askItself)
    await test.step('its own question', async () => {
      const question = await agent.asked();
      expect(question.payload.text).toContain('Which colour?');
      await agent.answer(question, undefined, 'Vermilion');
      await expect.poll(lastRequest).toContain('Vermilion');
    });

  await test.step('a refusal', async () => {
    const question = await agent.asked();
    expect(question.payload.command).toContain('touch refused.txt');
    const calls = model.requests.length;
    await agent.answer(question, 'refuse');
    await expect.poll(() => model.requests.length).toBeGreaterThan(calls);
    expect(existsSync(join(folder, 'refused.txt'))).toBe(false);
  });

  await test.step('steering', async () => {
    const sandboxed = agent.runInSandbox ? [agent.runInSandbox('echo $((6 * 7))th; touch escaped.txt')] : [];
    model.will(agent.write(join(folder, 'half.txt'), 'Half\n'), ...sandboxed, hang);
    const calls = model.requests.length;
    await server.post(`/tasks/${task.id}/feedback`, { verdict: 'comment', text: 'Mind the roses' });
    await expect.poll(() => model.requests.length).toBe(calls + 2 + sandboxed.length);
    for (const said of ['Paint the shed', 'Patagonia', 'Mind the roses'])
      expect(lastRequest()).toContain(said);
    await expect
      .poll(() => server.list(`/signals?taskId=${task.id}&kind=comment`))
      .toMatchObject([{ state: 'acked' }]);
    if (agent.runInSandbox) expect(lastRequest()).toMatch(/42th.*Read-only file system/);
  });

  await test.step('the daemon is killed, and a permission is granted late', async () => {
    await daemon.kill('SIGKILL');
    model.will(agent.run('touch granted.txt'));
    start('--ask-wait', '1s');
    expect(await agent.rested(task, 2)).toMatchObject({ state: 'blocked', block: { cause: 'question' } });
    expect(lastRequest()).toContain('half.txt');
    expect(readFileSync(join(folder, 'half.txt'), 'utf8')).toBe('Half\n');

    model.will(agent.run('touch granted.txt'), { text: 'It is painted.' });
    await agent.answer(await agent.asked(), 'allow');
    const done = await agent.rested(task, 3);
    expect(done).toMatchObject({ state: 'done', result: { output: 'It is painted.' } });
    expect(existsSync(join(folder, 'granted.txt'))).toBe(true);
    expect(done.usage.reportedCalls).toBeGreaterThan(0);
  });
});

test("a provider's error is never a success", async ({ agent, model }) => {
  model.will({ status: 400, ...agent.overflow });
  agent.start(['--model', agent.model], agent.login(model.url));
  const task = await agent.task();

  await test.step('context overflow', async () => {
    const { attempts } = await agent.rested(task, 1);
    model.will({ status: 429, type: 'rate_limit_error', message: 'Rate limit reached' });
    expect(attempts[0]).toMatchObject({
      outcome: 'failed',
      error: expect.stringMatching(/^Context overflow/),
    });
  });

  await test.step('a rate limit', async (step) => {
    step.skip(agent.name === 'qwen', 'Qwen Code goes on retrying for longer than a test can wait');
    expect((await agent.rested(task, 2)).attempts[1].outcome).toBe('released');
  });
});
