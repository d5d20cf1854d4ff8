import { confirm, expect, expectAccessible, test, toasts, visit } from './fixtures';

test('the scheduled sweep flags a misspelt signal, and a re-target brings it to a real daemon', async ({
  page,
  server,
}) => {
  await server.cli.daemon(['--queue', 'work', '--name', 'mason'], ['cat']);
  await visit(page, '/signals');
  await expect(page.getByText('No signal is open')).toBeVisible();
  await server.signal({ daemonName: 'masson' }, { kind: 'use-lime', staleAfterMs: 500 });
  const row = page.getByRole('row', { name: 'use-lime' });
  await expect(row).toContainText(/Stale.*masson.*Meant mason\?/);
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Sweeps' }).click();
  await expect(page.getByRole('row', { name: 'Flagged 1 signal as stale' })).toContainText('The schedule');
  await page.getByRole('button', { name: 'Sweep now' }).click();
  await expect(page.getByRole('table', { name: 'Sweeps' })).toContainText('admin');

  await page.getByRole('button', { name: 'Stale 1' }).click();
  await row.getByRole('button', { name: 'Re-target' }).click();
  await page.getByRole('option', { name: 'Daemon mason' }).click();
  await confirm(page, 'A typo');
  const task = await server.task();
  await expect.poll(async () => (await server.read(task)).result?.output).toContain('use-lime');

  await page.getByRole('button', { name: 'Outcomes' }).click();
  await page.getByRole('link', { name: 'use-lime' }).click();
  await expect(page.getByRole('region', { name: 'History' })).toContainText(
    /Sent by admin to masson.*Flagged as stale.*A typo.*Delivered to mason #1.*Acknowledged by mason #1/,
  );
  await expectAccessible(page);
});

test('a misspelt signal is corrected from its own page', async ({ page, server }) => {
  const daemon = await server.daemon('mason');
  const { id } = await server.signal({ daemonName: 'masson' });
  await visit(page, `/signals/${id}`);
  await page.getByRole('button', { name: 'Re-target to mason' }).click();
  await confirm(page, 'A typo');
  expect((await server.poll(daemon)).signals).toMatchObject([{ id }]);
});

test('a signal is sent, poked and cancelled', async ({ page, server }) => {
  const daemon = await server.daemon('deaf');
  await visit(page, '/signals');
  await page.getByRole('button', { name: 'Send signal' }).click();
  await page.getByRole('option', { name: 'Daemon deaf' }).click();
  await page.getByLabel('Payload').fill('Please reload');
  await page.getByLabel('Kind').fill('reload');
  await page.keyboard.press('Enter');
  await toasts(page).getByRole('button', { name: 'Open' }).click();
  expect((await server.poll(daemon)).signals).toMatchObject([
    { kind: 'reload', payload: { message: 'Please reload' } },
  ]);
  await expect(page.getByText('deaf #1 was given it, and has not acknowledged it.')).toBeVisible();

  await page.getByRole('button', { name: 'Poke' }).click();
  expect((await server.poll(daemon, { waitMs: 20_000 })).signals).toMatchObject([{ deliveries: 2 }]);

  await page.getByRole('button', { name: 'Cancel' }).click();
  await confirm(page, 'No longer needed');
  await expect(page.getByRole('region', { name: 'History' })).toContainText('No longer needed');
  expect(await server.list('/signals')).toMatchObject([{ state: 'cancelled' }]);
});
