import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createKanban } from '../server/sources/hermes/testing/kanban.js';
import { confirm, expect, expectAccessible, test, visit } from './fixtures';

const standIn = fileURLToPath(new URL('../server/sources/hermes/testing/stand-in.js', import.meta.url));
test.use({ environment: { SIGNALBOX_HERMES_COMMAND: standIn } });

const findingsOf = (page) => page.getByRole('list', { name: 'Findings' }).locator('> li');

function boardWithQuestion(root, mode) {
  for (const name of ['mason', 'scout']) mkdirSync(join(root, 'profiles', name), { recursive: true });
  return createKanban(join(root, 'kanban.db'), mode)
    .add('t_1', { title: 'Price the tiles' })
    .claim('t_1')
    .block('t_1', 'Net or gross?');
}

test('an uploaded board has its own findings, each with the command that fixes it', async ({
  page,
  server,
  sandbox,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 4\d\d .*\/sources/);
  const board = boardWithQuestion(join(sandbox.home, 'hermes'), 'DELETE');
  const notes = join(sandbox.home, 'notes.txt');
  writeFileSync(notes, 'Not a board');
  await server.task({ title: 'Our own' });
  await server.run(await server.daemon(), 'block', { reason: 'Which one?' });

  await visit(page, '/settings');
  await page.locator('input[type=file]').setInputFiles([notes, board.path]);
  await expect(page.getByRole('region', { name: 'Sources' }).getByRole('alert')).toContainText('notes.txt');
  await expect(page.getByRole('table', { name: 'Sources' })).toContainText('kanban.db');

  await page.getByRole('link', { name: 'Triage' }).click();
  await expect(findingsOf(page)).toHaveCount(2);
  await page.getByRole('combobox', { name: 'Source' }).selectOption({ label: 'kanban.db' });
  await expect(findingsOf(page)).toHaveText([/Net or gross\?/]);
  await expect(page.getByRole('table', { name: 'Queues' }).locator('tbody tr')).toHaveText([/mason/]);

  await page.getByRole('button', { name: 'Answer and unblock' }).click();
  await expect(page.getByRole('dialog').locator('code')).toContainText(/hermes kanban .*unblock.*t_1/);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await page.getByRole('link', { name: 'Open the task' }).click();
  await expect(page.getByText('This is kanban.db as of')).toBeVisible();
});

test('a live board’s task is re-targeted and answered through the hermes command', async ({
  page,
  server,
  sandbox,
}) => {
  const path = join(sandbox.home, 'hermes');
  const board = boardWithQuestion(path, 'WAL');
  await server.post('/sources/attach', { kind: 'hermes', path });

  await visit(page, '/tasks');
  await page.getByRole('link', { name: 'Price the tiles' }).click();
  await expect(page.getByRole('button', { name: 'Cancel', exact: true })).toBeDisabled();
  await page.getByRole('button', { name: 'Re-target', exact: true }).click();
  await page.getByRole('option', { name: 'Queue scout' }).click();
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('default reassign t_1 scout');
  await confirm(page, 'Scout knows the prices');
  expect(board.row('t_1').assignee).toBe('scout');

  await page.getByRole('button', { name: 'Answer and unblock' }).click();
  await confirm(page, 'Gross');
  expect(board.row('t_1').status).toBe('ready');
  await expect(page.getByRole('region', { name: 'Latest feedback' })).toContainText('Gross');

  board.claim('t_1').complete('t_1', 'Twelve a tile');
  await expect(page.getByRole('region', { name: 'Result' })).toContainText('Twelve a tile');
});
