import { expect } from 'vitest';
import { commandPids, sh, stateOf, work } from '../../../testing/commands';
import { scriptedAgent, test } from './testing/fixtures';

test('a daemon that could do no task says why in one line, and claims none', async ({
  box,
  cli,
  agent,
  sandbox,
}) => {
  const task = await box.task();
  agent.touch('script.mjs', 'export default () => {}');
  agent.touch('logged-out');
  const acp = (command, ...flags) => ['--agent', 'acp', ...flags, '--', ...command];
  const cases = [
    [['--agent', 'gemini'], /Gemini CLI needs "gemini".*Run: npm install -g @google\/gemini-cli/],
    [['--agent', 'codex', '--', ...scriptedAgent], /Codex has no login.*Run "codex-acp login"/],
    [['--agent', 'claude', '--gateway', 'openai'], /does not speak the protocol of openai/],
    [acp(['cat'], '--gateway', 'openai'), /no upstream "openai".*SIGNALBOX_UPSTREAM_OPENAI_URL/],
    [['--allow', 'all', '--', 'cat'], /--allow is for coding agents/],
    [acp(['cat']), /does not speak version 1 of the Agent Client Protocol/],
    [
      acp(sh('echo Usage: frob FILE; exit 2')),
      /printed "Usage: frob FILE", which is not the Agent Client Protocol, and exited with 2/,
    ],
    [acp(sh('echo Warming up >&2; kill -9 $$')), /The agent was killed by SIGKILL as it started\. Check/],
    [['--agent', 'claude', '--', ...sh('test -d "$CLAUDE_AGENT_LOGS" && exit 7')], /exited with 7/],
    [acp(['cat', '/dev/zero']), /printed a line too long/],
    [acp(['sleep', '600'], '--start-wait', '200ms'), /gave no answer for 200 ms as it started/],
  ];
  const env = { PATH: '/usr/bin:/bin' };
  for (const [flags, line] of cases) {
    const { exitCode, stderr } = await cli.run(['daemon', ...work, ...flags], { env });
    expect([exitCode, stderr.split('\n')]).toEqual([1, [expect.stringMatching(line)]]);
  }
  expect((await box.read(task)).attempts).toEqual([]);
  expect(commandPids(sandbox).filter(stateOf)).toEqual([]);
});

test("a provider's error is never a success, and no bad ending loses the conversation but an overflow", async ({
  box,
  agent,
}) => {
  await agent.start(async ({ number, say, update, write, fail }) => {
    const failAsCodex = async (text) => {
      await update({
        sessionUpdate: 'session_info_update',
        _meta: { codex: { threadStatus: { type: 'systemError' } } },
      });
      await say(text);
    };
    if (number === 1) await write('a.txt', 'A').then(() => fail(429, 'Slow down, and try again in 1ms'));
    if (number === 2) return failAsCodex('The model is on fire');
    if (number === 3) return say('Half a sen').then(() => ({ stopReason: 'max_tokens' }));
    if (number === 4) return;
    if (number === 5) {
      console.error('TypeError: x is undefined\n    at main.js:1');
      process.exit(3);
    }
    if (number === 6) return failAsCodex("Codex ran out of room in the model's context window.");
    process.stdout.write('a stray line\nand half of one ');
    await say('Done.');
  });
  const task = await box.task({ title: 'Mend it', failureLimit: 9 });
  expect((await agent.reaches(task, 'done')).result).toEqual({ output: 'Done.' });
  expect((await box.read(task)).attempts.map(({ outcome, error }) => `${outcome}: ${error}`)).toEqual([
    expect.stringMatching(/^released: .*Slow down/),
    'failed: The agent ended with an error: The model is on fire',
    "failed: The agent was cut off at its model's limit of tokens.",
    expect.stringMatching(/^failed: The agent ended without saying or doing anything/),
    expect.stringMatching(
      /^failed: The agent exited with 3 before it had finished: TypeError: x is undefined\. Its edits are kept/,
    ),
    expect.stringMatching(/^failed: Context overflow: /),
    'completed: null',
  ]);
  const prompts = agent.prompts();
  expect(prompts.map(({ conversation }) => conversation === prompts[0].conversation)).toEqual([
    ...Array(6).fill(true),
    false,
  ]);
  expect(prompts.map(({ prompt }) => prompt.includes('Mend it'))).toEqual([
    true,
    ...Array(5).fill(false),
    true,
  ]);

  agent.touch('damaged');
  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes', text: 'Again' });
  expect(await agent.reaches(task, 'done')).toMatchObject({ attemptCount: 10 });
  expect(agent.prompts().at(-1).prompt).toContain('Mend it');
});

test('after a start-over, the transcript says why the conversation is a new one', async ({ box, agent }) => {
  await agent.start(({ say }) => say('Done.'));
  const task = await box.task();
  await agent.reaches(task, 'done');
  await box.act('start_over', { taskIds: [task.id] });
  await agent.reaches(task, 'done');
  expect(JSON.stringify(await agent.spans(task))).toContain('Starting over ended the earlier conversation');
});
