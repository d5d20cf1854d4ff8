import { confirm, expect, test, toasts, visit } from './fixtures';

const rowsOf = (page) => page.getByRole('table', { name: 'Tasks' }).locator('tbody tr');
const elementCount = (page) => page.locator('body *').count();

test.describe('among 100,000 briefs', () => {
  test.use({
    seed: `
      INSERT INTO brief (id, title, "createdAt") SELECT 'brf_' || n, 'Ledger ' || n, now() FROM generate_series(1, 99999) n;
      INSERT INTO brief_revision ("briefId", number, title, body, author, "createdAt")
        SELECT id, 1, title, 'Reconcile 100 of the entries.', 'admin', now() FROM brief;
      ANALYZE brief, brief_revision`,
  });

  test('one is found by its text, in the list and the palette, and a reload keeps the view', async ({
    page,
    server,
  }) => {
    await server.tasks(200);
    const brief = await server.post('/briefs', {
      title: 'Quarter close',
      body: 'Reconcile 100% of the zanzibar ledger.',
      tasks: [{ title: 'Needle', queue: 'books' }],
    });

    await visit(page, '/tasks');
    await page.getByRole('button', { name: 'Ready 201' }).click();
    await expect(rowsOf(page)).toHaveCount(50);
    await page.keyboard.press('/');
    await page.keyboard.insertText('ZANZIBAR');
    await expect(rowsOf(page)).toHaveText([/Needle/]);
    await expect(page).toHaveURL(/q=ZANZIBAR/);

    await page.reload();
    await expect(page.getByRole('searchbox')).toHaveValue('ZANZIBAR');
    await expect(page.getByRole('button', { name: 'Ready 1' })).toHaveAttribute('aria-pressed', 'true');
    await expect(rowsOf(page)).toHaveText([/Needle/]);
    await page.getByRole('combobox', { name: 'Queue' }).selectOption('work');
    await page.getByRole('button', { name: 'Clear filters' }).click();
    await page.getByRole('button', { name: 'Show more' }).click();
    await expect(rowsOf(page)).toHaveCount(100);

    await page.keyboard.press('Control+k');
    const palette = page.getByRole('dialog').getByRole('combobox');
    await palette.fill('100% of');
    await expect(page.getByRole('group', { name: 'Briefs' }).getByRole('option')).toHaveText([
      'Quarter close',
    ]);
    await palette.fill(brief.tasks[0].id);
    await expect(page.getByRole('option', { selected: true, name: /Needle/ })).toBeVisible();
    await page.keyboard.press('Enter');
    await expect(page.getByRole('heading', { name: 'Needle', exact: true })).toBeVisible();
  });
});

test('10,000 blocked tasks are one finding, tried on a few, on pages of bounded size', async ({
  page,
  server,
}) => {
  const root = await server.task({ title: 'Fetch the list' });
  await server.act('cancel', { taskIds: [root.id] });
  await server.tasks(10_000, { dependsOn: [root.id] });

  await visit(page, '/');
  await page.getByRole('link', { name: 'List the tasks' }).click();
  await expect(page.getByRole('button', { name: 'Blocked 10,000' })).toBeVisible();
  await expect(rowsOf(page)).toHaveCount(50);
  expect(await elementCount(page)).toBeLessThan(3000);

  await page.goBack();
  await page.getByRole('button', { name: 'Go on without it' }).click();
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('and 9,950 more', {
    timeout: 90_000,
  });
  expect(await elementCount(page)).toBeLessThan(3000);
  await page.getByLabel('Limit to').fill('5');
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('Releases 5 tasks');
  await confirm(page, 'The list is not needed');
  await expect(toasts(page)).toContainText('Released 5 tasks');
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('9,995 tasks');
});
