import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../cli/testing/fixtures';
import { root } from '../cli/testing/processes';

const hasPython = spawnSync('python3', ['--version']).status === 0;

test('the example agent recovers from a rollback, and delegates to sub-agents', async ({
  box,
  cli,
  sandbox,
}) => {
  const pages = join(sandbox.home, 'pages');
  mkdirSync(pages);
  writeFileSync(join(pages, 'a.md'), '# Apples\nThree of them');
  writeFileSync(join(pages, 'b.md'), '# Pears');
  const agent = sandbox.spawn(process.execPath, [join(root, 'examples/agent/agent.js'), pages], {
    env: cli.env,
  });
  const [daemonId] = await agent.printed(/dmn_\w+/);
  const task = await box.task({ queue: 'summaries' });

  await expect
    .poll(() => box.read(task))
    .toMatchObject({
      attemptCount: 1,
      result: { output: '- a.md: Apples (5 words)\n- b.md: Pears (2 words)' },
    });
  expect(await box.list('/rollbacks')).toMatchObject([
    { cause: 'tool_error', detail: expect.stringContaining('INDEX.md'), recovered: true },
  ]);
  const lineage = await box.list(`/daemons/${daemonId}/lineage`);
  expect(lineage.filter(({ parentId }) => parentId === daemonId)).toHaveLength(2);
  expect(await agent.kill()).toMatchObject({ exitCode: 0 });
});

test.skipIf(!hasPython)(
  'the Python daemon works, keeps its lease, answers pokes and stops',
  async ({ box, sandbox }) => {
    const { token } = await box.post('/tokens', { name: 'python', role: 'daemon' });
    const python = sandbox.spawn('python3', [join(root, 'examples/daemon.py')], {
      env: { SIGNALBOX_URL: box.url, SIGNALBOX_TOKEN: token },
    });
    const [id] = await python.printed(/dmn_\w+/);
    const submit = async (fields) =>
      (
        await box.post('/briefs', {
          title: 'Count',
          body: 'one two three',
          tasks: [{ title: 'Count', queue: 'words', ...fields }],
        })
      ).tasks[0];

    await box.restart();
    const quick = await submit({});
    const briefless = await box.task({ queue: 'words', failureLimit: 1 });
    await expect.poll(() => box.read(quick)).toMatchObject({ result: { words: 3 } });
    await expect.poll(async () => (await box.read(briefless)).lastError).toContain('no brief');

    await box.act('poke', { daemonIds: [id] });
    await expect
      .poll(() => box.list('/signals'))
      .toMatchObject([{ state: 'acked', reply: { pid: expect.any(Number) } }]);

    const slow = await submit({ payload: { seconds: 600 }, leaseMs: 900 });
    await expect.poll(() => box.read(slow)).toMatchObject({ state: 'running' });
    const leaseEnd = async () => (await box.read(slow)).attempts[0].leaseExpiresAt;
    const first = await leaseEnd();
    await expect.poll(leaseEnd).not.toBe(first);

    expect(await python.kill()).toMatchObject({ exitCode: 0 });
    expect(await box.read(slow)).toMatchObject({
      consecutiveFailures: 0,
      attempts: [{ outcome: 'released' }],
    });
  },
);

test('the example brief runs to its end', async ({ box, cli }) => {
  await cli.daemon(['--queue', 'demo'], ['cat']);
  await cli.run(['submit', '--queue', 'demo', join(root, 'examples/brief.md')]);
  await expect.poll(async () => (await box.list('/tasks?state=done')).length).toBe(3);
  expect((await box.list('/tasks'))[0].result.output).toMatch(
    /^## Brief\n\n`+\n# Write a guide to restoring a backup\n\nOne page/m,
  );
});
