import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { resultOf, sh, work } from '../testing/commands';
import { canConfine } from '../testing/processes';
import { settled, test } from './workspace/testing/fixtures';

test('a failed check and a comment on a line reach the next attempt', async ({ box, cli, repo }) => {
  const check =
    'echo "token: $SIGNALBOX_TOKEN, init: $(cat /proc/1/comm)"; [ $(wc -l < count) -gt 1 ] || { echo too few >&2; exit 3; }';
  await cli.daemon([...work, '--repo', repo.path, '--check', check], sh('echo line >> count; cat'));
  const task = await box.task();
  const { output, changes } = await resultOf(box, task);
  expect(output).toMatch(/Attempt 1 failed: token: , init: \S*\ntoo few\n\(The check `.*` exited with 3\.\)/);
  if (canConfine) expect(output).toContain('init: sh\n');
  expect(changes.files).toEqual(['count']);

  await box.post(`/tasks/${task.id}/feedback`, {
    verdict: 'comment',
    text: 'Why twice?',
    line: { path: 'count', number: 2 },
  });
  await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes' });
  expect((await resultOf(box, task)).output).toContain(
    'On this line:\n\n```\ncount:2\nline\n```\n\n> Why twice?',
  );

  expect((await cli.run(['start-over', task.id, '--reason', 'Wrong idea'])).stdout).toContain(
    'Started over 1 task.',
  );
  expect((await resultOf(box, task)).output).toMatch(
    /is discarded[^]*files were:\ncount[^]*From the operator\n\n> Wrong idea/,
  );
});

test('a kill loses no edit and frees the lock, and two daemons make five worktrees at once', async ({
  box,
  cli,
  repo,
  home,
}) => {
  const flags = [...work, '--repo', repo.path, '--concurrency', '3'];
  const doomed = await cli.daemon(flags, sh(`echo edit > a.txt; pwd > ${home}/cwd; exec sleep 600`));
  const task = await box.task();
  await expect
    .poll(() => existsSync(join(home, 'cwd')) && readFileSync(join(home, 'cwd'), 'utf8'))
    .toMatch(/\n/);
  await doomed.kill('SIGKILL');
  await box.advance(61_000);
  await box.sweep();

  const command = sh(
    `touch ${home}/began-$SIGNALBOX_TASK_ID; until [ $(ls ${home} | grep -c began) = 6 ]; do sleep 0.05; done; cat a.txt`,
  );
  await box.act('pause', { queues: ['work'] });
  await Promise.all(['one', 'two'].map((name) => cli.daemon([...flags, '--name', name], command)));
  const others = await box.tasks(5);
  await box.act('resume', { queues: ['work'] });

  expect(await resultOf(box, task)).toMatchObject({ output: 'edit\n', changes: { files: ['a.txt'] } });
  for (const other of others)
    expect(await settled(box, other)).toMatchObject({ state: 'done', attemptCount: 1 });
});
