import { confirm, expect, expectAccessible, signIn, test, visit } from './fixtures';

// These use the link that a server prints at its start, and kill it.
test.use({ ownServer: true });

test('a new install shows how to connect work, and its first result appears without a reload', async ({
  page,
  server,
}) => {
  await page.context().clearCookies();
  await visit(page, server.signInUrl);
  await expect(page.getByText('signalbox daemon --queue demo -- cat')).toBeVisible();
  await expectAccessible(page);

  let loads = 0;
  page.on('load', () => (loads += 1));
  await page.getByRole('link', { name: 'Tasks' }).click();
  await expect(page.getByText('No tasks yet')).toBeVisible();
  await page.getByRole('button', { name: 'All', exact: true }).click();

  const submitted = await server.cli.run(['submit', '--queue', 'demo', '-'], {
    input: '# Say hello\n\nIn **Welsh**, please.\n',
  });
  expect(submitted.exitCode).toBe(0);
  await page.getByRole('link', { name: 'Say hello' }).click();
  await expect(page.getByText('No daemon has claimed it yet.')).toBeVisible();

  await server.cli.daemon(['--queue', 'demo'], ['grep', 'Welsh']);
  await expect(page.getByRole('region', { name: 'Result' }).locator('strong')).toHaveText('Welsh');
  await expect(page.getByRole('log', { name: 'Log of attempt 1' })).toContainText('In **Welsh**, please.');
  expect(loads).toBe(0);
});

test('a person signs in with a token, and gets the buttons of their role', async ({
  page,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const task = await server.task({ title: 'Parked', hold: 'Until Monday' });

  await visit(page, '/settings');
  await page.getByRole('button', { name: 'New token' }).click();
  await page.getByLabel('Name').fill('ada');
  await page.getByLabel('Role').selectOption('viewer');
  await page.getByRole('button', { name: 'Create token' }).click();
  const secrets = page.getByRole('dialog', { name: 'The token for ada' }).locator('code');
  await expect(secrets).toHaveCount(2);
  const [token, link] = await secrets.allTextContents();
  await page.getByRole('button', { name: 'Done' }).click();
  await expectAccessible(page);

  // As a chat program does, to preview it.
  await fetch(link);
  await visit(page, link);
  await page.getByRole('button', { name: 'ada · viewer' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
  await page.goto(link);
  await expect(page.getByText('That sign-in link has been used')).toBeVisible();
  await expectAccessible(page);

  await page.goto(`/tasks/${task.id}`);
  await page.getByLabel('Token').fill('not-a-token');
  await page.keyboard.press('Enter');
  await expect(page.getByText('The token is unknown')).toBeVisible();
  await page.getByLabel('Token').fill(` ${token} `);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Parked', exact: true })).toBeVisible();
  const unblock = page.getByRole('button', { name: 'Unblock' });
  await expect(unblock).toBeDisabled();
  await expect(unblock).toHaveAccessibleDescription('This needs the operator role, and yours is viewer.');

  const operator = await server.post('/tokens', { name: 'grace', role: 'operator' });
  await signIn(page, server, operator.token);
  await visit(page, `/tasks/${task.id}`);
  await unblock.click();
  await confirm(page, 'It is Monday');
  expect(await server.list('/actions')).toMatchObject([{ actor: 'grace', reason: 'It is Monday' }]);

  await server.post(`/tokens/${operator.id}/revoke`);
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
});

test('a lost connection keeps the data and shows its age, and the page catches up by itself', async ({
  page,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_/);
  await server.task({ title: 'From before', hold: 'Parked' });
  await visit(page, '/tasks');
  await expect(page.getByRole('link', { name: 'From before' })).toBeVisible();

  await server.kill('SIGKILL');
  await expect(page.getByRole('contentinfo')).toContainText(/Connection lost\.\s*What you see is \d+ s old/);
  await expect(page.getByRole('link', { name: 'From before' })).toBeVisible();
  await expectAccessible(page);

  const restarted = await server.again();
  await restarted.task({ title: 'From after', hold: 'Parked' });
  await expect(page.getByRole('link', { name: 'From after' })).toBeVisible();
  await expect(page.getByRole('contentinfo').getByRole('status')).toHaveText('Live');
});
