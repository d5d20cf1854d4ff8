import { confirm, expect, expectAccessible, test, visit } from './fixtures';

const rowsOf = (page) => page.getByRole('table', { name: 'Tasks' }).locator('tbody tr');

test('keys move, select and act, and rows stay put under a selection', async ({ page, server }) => {
  const tasks = await server.tasks(4, { hold: 'Parked' });
  await visit(page, '/');
  await page.keyboard.type('gt');
  await expect(rowsOf(page)).toHaveCount(4);

  await page.keyboard.type('jjxjjkx');
  await expect(page.getByRole('group', { name: 'Selection' })).toContainText('2 selected');
  await server.act('cancel', { taskIds: [tasks[0].id] });
  await server.task({ title: 'Newcomer', hold: 'Parked' });
  await expect(rowsOf(page).first()).toHaveAttribute('title', 'No longer in this list');
  await expect(rowsOf(page)).toHaveText([/Task 1/, /Task 2/, /Task 3/, /Task 4/, /Newcomer/]);
  await expectAccessible(page);

  await page.keyboard.press('u');
  await confirm(page, 'Go on');
  await expect(rowsOf(page)).toHaveText([/Task 4/, /Newcomer/]);
  expect((await server.list('/tasks?state=ready')).map(({ title }) => title)).toEqual(['Task 2', 'Task 3']);

  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keys' })).toContainText('Unblock');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Task 4', exact: true })).toBeVisible();

  await page.keyboard.press('Control+k');
  await page.keyboard.type('cancel');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await confirm(page, 'Not needed');
  expect(await server.read(tasks[3])).toMatchObject({ state: 'cancelled' });
});

test('a waiting task leads to its root, whose repeated attempts are folded', async ({ page, server }) => {
  const root = await server.task({ title: 'Import ledger', failureLimit: 40 });
  const middle = await server.task({ title: 'Reconcile', dependsOn: [root.id] });
  const last = await server.task({ title: 'Report', dependsOn: [middle.id] });
  const daemon = await server.daemon('porter');
  await server.run(daemon, 'fail', { error: 'No such file' });
  for (let pid = 4001; pid < 4040; pid += 1) await server.run(daemon, 'fail', { error: `pid ${pid} died` });

  await visit(page, `/tasks/${last.id}`);
  const chain = page.getByRole('list', { name: 'The way to the root' });
  await expect(chain.getByRole('link')).toHaveText(['Reconcile', 'Import ledger']);
  await expectAccessible(page);
  await chain.getByRole('link', { name: 'Import ledger' }).click();

  const attempts = page.getByRole('region', { name: 'Attempts' });
  await expect(attempts.getByRole('button')).toHaveText([
    /#40 Failed/,
    /38 earlier attempts ended the same way/,
    /#1 Failed/,
  ]);
  await attempts.getByRole('button', { name: /38 earlier/ }).click();
  await attempts.getByRole('button', { name: 'Show more' }).click();
  await expect(attempts.getByRole('button', { name: /Failed/ })).toHaveCount(40);

  await page.getByRole('link', { name: 'See in Triage' }).click();
  await expect(page.getByText('Stops 1 task, with 2 more behind')).toBeVisible();
  await expect(page.getByRole('heading', { name: 'Runbook' })).toBeVisible();
  await expectAccessible(page);
});

test('what an agent writes stays text, and ages follow the server’s clock', async ({ page, server }) => {
  const task = await server.task({ title: '<b>Bold</b>' });
  const output = [
    '<i id="raw">raw</i> ![a chart](/pixel.png) [script](javascript:void(0)) [web](https://example.com/)',
    '\x1b]0;a title\x07\x1b[31mred\x1b[0m',
    'long '.repeat(100_000),
    'The end',
  ].join('\n\n');
  await server.run(await server.daemon(), 'complete', { result: { output } });

  for (const skewMs of [-600_000, 600_000]) {
    await page.clock.setSystemTime(Date.now() + skewMs);
    await visit(page, `/tasks/${task.id}`);
    await expect(page.getByRole('main').locator('dl time').last()).toHaveText(/^(\d+ s|1 m) ago$/);
  }

  await expect(page.getByRole('heading', { level: 1 })).toHaveText('<b>Bold</b>');
  const result = page.getByRole('region', { name: 'Result' });
  await expect(result.locator('p').first()).toHaveText('<i id="raw">raw</i> [image: a chart] script web');
  await expect(result.locator('p').nth(1)).toHaveText('red');
  await expect(result.getByRole('link')).toHaveText(['web']);
  expect((await result.textContent()).length).toBeLessThan(2000);
  await result.getByRole('button', { name: 'Show more' }).click();
  await result.getByRole('button', { name: 'Show more' }).click();
  await expect(result).toContainText('The end');
});

test('a result that is too costly to read as Markdown is shown plain', async ({ page, server }) => {
  const daemon = await server.daemon();
  const result = page.getByRole('region', { name: 'Result' });
  for (const output of ['*a **b '.repeat(4000) + 'b** a* '.repeat(4000), '>'.repeat(10_000)]) {
    const task = await server.task();
    await server.run(daemon, 'complete', { result: output });
    await visit(page, `/tasks/${task.id}`);
    await result.getByRole('button', { name: 'Show more' }).click();
    await expect(result).toContainText(output.trim());
    await expect(result.locator('em, strong, blockquote')).toHaveCount(0);
  }

  // As deep as is still read as Markdown.
  const task = await server.task();
  await server.run(daemon, 'complete', {
    result: `${'>'.repeat(24)}${'*a '.repeat(349)}${'a* '.repeat(349)}`,
  });
  await visit(page, `/tasks/${task.id}`);
  await result.getByRole('button', { name: 'Show more' }).click();
  await expect(result.locator('em')).toHaveCount(349);
});
