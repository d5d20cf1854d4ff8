import {
  confirm,
  expect,
  expectAccessible,
  expectNoSidewaysScroll,
  phone,
  test,
  toasts,
  visit,
} from './fixtures';

const script = (source) => [process.execPath, '-e', source];

test.describe('on a phone', () => {
  test.use(phone);

  test('an answer unblocks a real daemon’s task, and a poke reaches the daemon', async ({ page, server }) => {
    const daemon = await server.cli.daemon(
      ['--queue', 'work', '--name', 'porter'],
      script(`
        const region = /Use (\\S+)/.exec(fs.readFileSync(0, 'utf8'))?.[1];
        if (!region) { console.error('Which region should I deploy to?'); process.exit(78); }
        console.log('\\x1b[32mDeploying\\x1b[0m to ' + region);
        setInterval(() => {}, 1000);`),
    );
    await server.task({ title: 'Deploy' });

    await visit(page, '/');
    await page.getByRole('button', { name: 'Answer and unblock' }).tap();
    await expect(page.getByRole('dialog')).toContainText('Which region should I deploy to?');
    await expectAccessible(page);
    await confirm(page, 'Use eu-west-2');
    await expect(page.getByText('Nothing is stuck')).toBeVisible();

    await page.getByRole('button', { name: 'Screens' }).tap();
    await page.getByRole('link', { name: 'Tasks' }).tap();
    await page.getByRole('button', { name: 'Running 1' }).tap();
    await expectNoSidewaysScroll(page);
    await page.getByRole('link', { name: 'Deploy' }).tap();
    await expect(page.getByRole('log', { name: 'Log of attempt 2' })).toHaveText('Deploying to eu-west-2');
    await expect(page.getByRole('region', { name: 'Latest feedback' })).toContainText('Use eu-west-2');
    await expectNoSidewaysScroll(page);

    await page.getByRole('button', { name: 'Poke' }).tap();
    await expect.poll(daemon.output).toContain('Poked by admin');
    await expect(page.getByRole('dialog')).toHaveCount(0);
  });
});

test('a task is re-targeted to a real daemon, with a warning where nobody serves', async ({
  page,
  server,
}) => {
  await server.cli.daemon(
    ['--queue', 'mason', '--name', 'mason-1'],
    script('console.log("Laid by the mason")'),
  );
  const task = await server.task({ title: 'Lay bricks', queue: 'masson' });
  await visit(page, `/tasks/${task.id}`);
  await page.getByRole('button', { name: 'Re-target', exact: true }).click();

  await page.getByRole('combobox', { name: 'Destination' }).fill('nowhere');
  await page.getByRole('option', { name: 'Queue nowhere' }).click();
  await expect(page.getByRole('dialog')).toContainText(/serves.*nowhere/);
  await page.getByRole('button', { name: 'Change' }).click();
  await page.getByRole('combobox', { name: 'Destination' }).fill('maso');
  await expect(page.getByRole('option').first()).toContainText('1 active daemon');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await confirm(page, 'A typo');

  await expect(page.getByRole('region', { name: 'Result' })).toContainText('Laid by the mason');
});

test('three previews and one apply leave one audit entry, which can be undone', async ({ page, server }) => {
  const task = await server.task({ title: 'Parked', hold: 'Until Monday' });
  await visit(page, `/tasks/${task.id}`);
  for (let previews = 0; previews < 3; previews += 1) {
    await page.getByRole('button', { name: 'Unblock' }).click();
    await expect(page.getByRole('region', { name: 'Preview' })).toContainText('Parked');
    await page.keyboard.press('Escape');
  }
  expect(await server.read(task)).toMatchObject({ state: 'blocked', version: task.version });

  await page.getByRole('button', { name: 'Unblock' }).click();
  await confirm(page, 'It is Monday');
  await page.getByRole('link', { name: 'Audit' }).click();
  const entries = page.getByRole('table', { name: 'Actions' }).locator('tbody tr');
  await expect(entries).toHaveText([/Unblock.*Parked.*It is Monday.*admin/]);

  await entries.getByRole('button', { name: 'Undo', exact: true }).click();
  await confirm(page, 'It is Sunday');
  await expect(entries).toHaveText([/Undo.*It is Sunday/, /Unblock.*Undone/]);
  expect(await server.read(task)).toMatchObject({ block: { cause: 'hold', reason: 'Until Monday' } });

  await entries.getByRole('button', { name: /^Unblock/ }).click();
  await expect(page).toHaveURL(/=act_/);
  await page.reload();
  await expect(page.getByRole('link', { name: 'Parked' })).toBeVisible();
  await expectAccessible(page);
});

test('everything that matches is acted on, less what changed since the preview', async ({ page, server }) => {
  const tasks = await server.tasks(120, { hold: 'Parked' });
  const other = await server.task({ title: 'Elsewhere', queue: 'other', hold: 'Parked' });
  await visit(page, '/tasks?queue=work');
  await page.getByRole('checkbox', { name: 'Select all' }).check();
  await page.getByRole('button', { name: 'Select everything that matches' }).click();
  await page.getByRole('group', { name: 'Selection' }).getByRole('button', { name: 'Unblock' }).click();
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('120 tasks');

  await server.act('retarget', { taskIds: [tasks[70].id], to: { daemonName: 'someone' } });
  await confirm(page, 'Go on');
  await expect(toasts(page)).toContainText('119 applied · 1 skipped');
  const blocked = async () => (await server.list('/tasks?state=blocked&limit=500')).map(({ id }) => id);
  expect(await blocked()).toEqual([tasks[70].id, other.id]);

  await toasts(page).getByRole('button', { name: 'Undo' }).click();
  await expect.poll(blocked).toHaveLength(121);
});

test('a dialog acts on what it shows, and a cancel is undone from the task’s page', async ({
  page,
  server,
}) => {
  const daemon = await server.daemon('first', { host: 'build-1' });
  await server.daemon('tenth', { host: 'build-10' });
  const [asker] = await server.tasks(2);
  for (const reason of ['/srv/app/__pycache__', '/srv/app/data'])
    await server.run(daemon, 'block', { reason });
  const dialog = page.getByRole('dialog');

  await visit(page, '/tasks');
  await page.getByRole('checkbox', { name: 'Select all' }).check();
  await page.getByRole('group', { name: 'Selection' }).getByRole('button', { name: 'Unblock' }).click();
  await expect(dialog).toContainText(/questions differ.*__pycache__.*questions differ.*\/srv\/app\/data/);
  await expect(dialog.getByRole('button', { name: 'Unblock' })).toBeDisabled();
  await page.keyboard.press('Escape');
  await page.getByRole('group', { name: 'Selection' }).getByRole('button', { name: 'Cancel' }).click();
  for (const limit of ['0', '1.5']) {
    await page.getByLabel('Limit to').fill(limit);
    await expect(dialog.getByRole('alert')).toContainText('a whole number from 1');
    await expect(dialog.getByRole('button', { name: 'Cancel them' })).toBeDisabled();
  }
  await page.getByLabel('Limit to').fill('');
  await confirm(page, 'Wrong __path__');

  await visit(page, `/tasks/${asker.id}`);
  await expect(page.getByRole('note')).toContainText(/admin cancelled it.*Wrong __path__/);
  await page.getByRole('button', { name: 'Undo' }).click();
  await confirm(page, 'It was right');
  await page.getByRole('button', { name: 'Unblock', exact: true }).click();
  await expect(dialog.getByRole('blockquote')).toHaveText('/srv/app/__pycache__');
  await confirm(page, 'Delete it');

  await server.claim(daemon);
  await server.undo(await server.act('hold', { taskIds: [asker.id] }));
  await server.post('/tokens', { name: 'ana', role: 'viewer' });
  await visit(page, '/audit');
  const entries = page.getByRole('table', { name: 'Actions' }).locator('tbody tr');
  await expect(entries).toContainText([/Create token.*ana/, /but not exactly/, /Hold.*Partly undone/]);

  await visit(page, `/daemons/${daemon.id}`);
  await page.getByRole('link', { name: 'build-1' }).click();
  await expect(page.getByRole('combobox', { name: 'Host' })).toHaveValue('build-1');
  await expect(page.locator('tbody tr')).toHaveText([/first/]);
});
