import { expect, expectAccessible, expectNoSidewaysScroll, test, toasts, visit } from './fixtures';

test('a cap is raised from Triage, and a missing price is given from Spend', async ({ page, server }) => {
  const task = await server.task({ title: 'Report', maxCostUsd: 2 });
  const { attemptId } = await server.claim(await server.daemon());
  const report = (body) => server.post(`/attempts/${attemptId}/usage`, body);
  await report({ model: 'known-1', costUsd: 2.4 });
  await report({ model: 'next-1', inputTokens: 100_000 });

  await visit(page, '/');
  await page.getByRole('button', { name: 'Raise the cap' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Cost cap').fill('7.50');
  await expect(dialog.getByRole('region', { name: 'Preview' })).toContainText(
    '$7.50 (was $2.00). 1 task can go on.',
  );
  await dialog.getByRole('textbox', { name: 'Reason' }).fill('It is nearly done');
  await page.keyboard.press('Enter');
  await expect(toasts(page)).toContainText('Adjusted 1 task.');
  expect(await server.read(task)).toMatchObject({ state: 'ready', maxCostUsd: 7.5 });

  await visit(page, '/spend');
  await expect(page.getByText('at least $2.40 in 2 calls')).toBeVisible();
  await page.getByRole('button', { name: 'work', exact: true }).click();
  await expect(page).toHaveURL(/queue=work/);
  await expect(page.getByRole('row', { name: /next-1/ })).toContainText('unknown');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Add a price' }).click();
  await page.getByRole('button', { name: 'Give the price of next-1' }).click();
  await dialog.getByLabel('Input').fill('6');
  await dialog.getByLabel('Output').fill('30');
  await page.keyboard.press('Enter');
  await expect(dialog).toBeHidden();
  await page.goBack();
  await expect(page.getByText('$3.00 in 2 calls')).toBeVisible();
  await page.setViewportSize({ width: 390, height: 800 });
  await expectNoSidewaysScroll(page);
});
