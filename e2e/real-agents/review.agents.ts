// Through the gateway, in a repository, with a person in the browser.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, visit } from '../fixtures';
import { test } from './fixtures';

test('from a task to an approved diff', async ({ agent, model, page, sandbox, server }) => {
  const repository = join(sandbox.home, 'shop');
  mkdirSync(repository);
  writeFileSync(
    join(repository, 'check.sh'),
    'test -e farewell.txt || { echo "There is no farewell"; exit 1; }\n',
  );
  const git = (...words) =>
    execaSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...words], { cwd: repository })
      .stdout;
  for (const words of [['init'], ['add', '.'], ['commit', '-m', 'Begin']]) git(...words);

  const daemon = agent.start([
    '--gateway',
    '--model',
    agent.model,
    '--repo',
    repository,
    '--check',
    'sh check.sh',
  ]);
  const [, worktrees] = await daemon.printed(/worktrees under (\S+)\.\n/);
  let task;
  const write = (name, text) => () => agent.write(join(worktrees, task.id, name), text);
  /** The model is sent the whole conversation each time, so it shows whether anything was lost or said twice. */
  const timesSaid = (words) => model.requests.at(-1).split(words).length - 1;

  await test.step('it edits a file', async () => {
    model.will(
      write('greeting.txt', 'Hello\n'),
      agent.run('touch stamped.txt'),
      { text: 'I have greeted.' },
      write('farewell.txt', 'Goodbye\n'),
      { text: 'I have said farewell.' },
    );
    task = await agent.task({ title: `Welcome the customers of ${agent.name}` });
    await agent.asked();
    expect(readFileSync(join(worktrees, task.id, 'greeting.txt'), 'utf8')).toBe('Hello\n');
  });

  await test.step('a person grants a permission', async () => {
    await visit(page, '/');
    await expect(page.getByRole('group', { name: 'Question' })).toContainText('touch stamped.txt');
    await page.screenshot({ path: test.info().outputPath('triage.png') });
    await page.getByRole('button', { name: 'Allow' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Allow' }).click();
    await expect(page.getByRole('dialog')).toBeHidden();
  });

  await test.step('its check fails', async () => {
    const { attempts } = await agent.rested(task, 1);
    expect(attempts[0]).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining('There is no farewell'),
    });
  });

  await test.step('it mends that in the same conversation', async () => {
    const { result } = await agent.rested(task, 2);
    expect(result.output).toBe('I have said farewell.');
    expect(git('ls-tree', '--name-only', result.changes.branch)).toBe(
      'check.sh\nfarewell.txt\ngreeting.txt\nstamped.txt',
    );
    expect(['The task and its materials', 'I have greeted.', 'There is no farewell'].map(timesSaid)).toEqual([
      1, 1, 1,
    ]);
  });

  await test.step('it gets a comment on a line', async () => {
    model.will(write('welsh.txt', 'Shwmae\n'), { text: 'It is in Welsh too.' });
    await visit(page, `/tasks/${task.id}`);
    // The second of the three files is greeting.txt.
    await page.getByRole('button', { name: 'Comment on line 1' }).nth(1).click();
    await page.getByRole('textbox', { name: 'Your comment on line 1' }).fill('In Welsh too, please');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('textbox', { name: 'Your comment on line 1' })).toBeHidden();
    await page.getByRole('button', { name: 'Request changes' }).first().click();
    await page.getByRole('dialog').getByRole('button', { name: 'Request changes' }).click();
    expect((await agent.rested(task, 3)).result.output).toBe('It is in Welsh too.');
    expect(model.requests.at(-1)).toMatch(/greeting\.txt:1.{0,100} In Welsh too, please/);
    expect(['The task and its materials', 'I have said farewell.'].map(timesSaid)).toEqual([1, 1]);
  });

  await test.step('it is approved', async () => {
    await expect(page.getByRole('region', { name: 'Changes' })).toContainText('Shwmae');
    await page.reload();
    await page.getByRole('button', { name: 'Approve' }).first().click();
    await expect.poll(async () => (await server.read(task)).review).toBe('approve');
    await page.screenshot({ path: test.info().outputPath('task.png'), fullPage: true });
    expect((await server.read(task)).usage).toMatchObject({ reportedCalls: 0, uncountedCalls: 0 });
    expect(git('status', '--porcelain') + git('ls-files')).toBe('check.sh');
  });
});
