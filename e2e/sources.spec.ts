import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { createKanban } from '../server/sources/hermes/testing/kanban.js';
import { expect, expectAccessible, test, visit } from './fixtures';

test.use({ environment: { SIGNALBOX_HERMES_COMMAND: 'no-such-hermes' } });

test('a board is attached in Settings, shows when it cannot be read, and is detached', async ({
  page,
  sandbox,
  expectedErrors,
}) => {
  const board = createKanban(join(sandbox.home, '.hermes/kanban.db')).add('a');
  const dialog = page.getByRole('dialog');
  await visit(page, '/settings');

  expectedErrors.push(/422/);
  await page.getByRole('button', { name: 'Attach Hermes' }).click();
  await dialog.getByLabel('Path').fill('~/nowhere.db');
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText('There is no such file.');
  await dialog.getByLabel('Path').clear();
  await page.keyboard.press('Enter');

  const sources = page.getByRole('table', { name: 'Sources' });
  await expect(sources).toContainText('Live');
  await expect(sources).toContainText('SIGNALBOX_HERMES_COMMAND');
  board.add('b');
  await expect(sources).toContainText('2 tasks');

  renameSync(board.path, `${board.path}.away`);
  await expect(sources).toContainText('Unreadable');
  await expectAccessible(page);
  renameSync(`${board.path}.away`, board.path);
  await expect(sources).toContainText('Live');

  await sources.getByRole('button', { name: /^Detach/ }).click();
  await dialog.getByRole('button', { name: 'Detach' }).click();
  await expect(page.getByText('No sources yet')).toBeVisible();
});
