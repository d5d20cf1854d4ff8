import { request, span } from '../server/provenance/spans/testing/otlp';
import { expect, test, visit } from './fixtures';

test('a task, its revision, a revert and an import are each found from where a person looks', async ({
  page,
  server,
}) => {
  const brief = await server.post('/briefs', { title: 'Launch', body: 'On Monday.' });
  const root = await server.task({ title: 'Publish weights', briefId: brief.id });
  const waiting = await server.task({ title: 'Announce', dependsOn: [root.id] });
  await server.run(await server.daemon(), 'block', { reason: `May ${waiting.id} go first?` });
  await server.post(`/briefs/${brief.id}/revisions`, { body: 'On Friday.' });
  await server.post(`/briefs/${brief.id}/revert`, { revision: 1, reason: 'It moved back' });
  const title = page.getByRole('heading', { level: 1 });

  await visit(page, '/tasks');
  await page.getByRole('searchbox').fill('announce');
  await expect(page.getByRole('link', { name: 'Announce' })).toBeVisible();
  await page.getByRole('button', { name: /^Done/ }).click();
  await expect(page.getByText('No task that matches is done')).toBeVisible();
  await page.getByRole('button', { name: 'Search all tasks' }).click();
  await page.getByRole('searchbox').fill(waiting.id);
  await expect(page.getByRole('table', { name: 'Tasks' }).locator('tbody tr')).toHaveText([
    /Announce/,
    /Publish/,
  ]);

  const palette = page.getByRole('dialog').getByRole('combobox');
  await page.keyboard.press('Control+k');
  await palette.fill('weights publish');
  await expect(page.getByRole('option', { selected: true, name: /Publish weights/ })).toBeVisible();
  await palette.fill(waiting.id);
  await page.keyboard.press('Enter');
  await expect(title).toHaveText('Announce');
  await page.keyboard.press('Control+k');
  await palette.fill(root.id);
  await page.keyboard.press('Enter');
  await expect(title).toHaveText('Publish weights');

  await page.getByRole('link', { name: 'revision 1' }).click();
  await expect(page.getByRole('region', { name: 'Given to' })).toContainText('Attempt 1 of Publish weights');

  await visit(page, '/rollbacks?cause=duplicate');
  await page.getByRole('button', { name: 'Brief reverts' }).click();
  await page.getByRole('link', { name: 'Launch' }).click();
  await expect(page.getByRole('heading', { name: 'Revision 3' })).toBeVisible();

  await visit(page, '/settings');
  const buffer = Buffer.from(JSON.stringify(request([span(1)])));
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'run.json', mimeType: 'application/json', buffer });
  await page.getByRole('link', { name: 'run.json' }).click();
  await expect(page.getByRole('link', { name: 'span 1' })).toBeVisible();
  await page.goBack();
  await page.getByRole('button', { name: 'Remove run.json' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect(page.getByRole('region', { name: 'Imported spans', includeHidden: true })).toHaveCount(0);
  expect(await server.list('/traces')).toEqual([]);
});
