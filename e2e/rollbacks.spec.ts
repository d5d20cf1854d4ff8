import { request, span, tokens } from '../server/provenance/spans/testing/otlp';
import {
  answer,
  badScrape,
  duplicate,
  logText,
  loopEnd,
  search,
  session,
  sub,
} from '../server/sources/mirothinker/testing/script';
import { expect, expectAccessible, expectNoSidewaysScroll, test, toasts, visit } from './fixtures';

const file = (name, text) => ({ name, mimeType: 'application/json', buffer: Buffer.from(text) });

test('uploaded files show their spiral, sub-agent and spans, and a bad one among them is named', async ({
  page,
  server,
  expectedErrors,
}) => {
  await visit(page, '/rollbacks');
  await expect(page.getByText('Nothing has been rolled back')).toBeVisible();

  const log = logText([
    [answer(1), search('towers'), badScrape()],
    [answer(1), duplicate('google_search_towers')],
    [answer(1), session(1, 'Find its height', answer(1, sub), search('height', sub), answer(2, sub))],
    [answer(2), loopEnd()],
  ]);
  const spans = request([
    span(1, { name: 'Answer a question' }),
    span(2, { parent: 1, attributes: tokens(70, 7) }),
  ]);
  expectedErrors.push(/status of 4\d\d .*name=half\.json/);
  await visit(page, '/settings');
  await page
    .locator('input[type=file]')
    .setInputFiles([
      file('half.json', log.slice(0, 500)),
      file('run.json', log),
      file('spans.json', JSON.stringify(spans)),
    ]);
  await expect(page.getByRole('main').getByRole('alert')).toContainText(/half\.json.*cut off/);
  await expect(toasts(page).filter({ hasText: 'spans.json' })).toBeVisible();

  const brief = await server.post('/briefs', { title: 'The plan', body: 'One' });
  await server.post(`/briefs/${brief.id}/revisions`, { body: 'Two' });
  await server.post(`/briefs/${brief.id}/revert`, { revision: 1 });
  await server.undo(await server.act('hold', { taskIds: [(await server.task()).id] }));

  await visit(page, '/rollbacks');
  const streaks = page.getByRole('list', { name: 'Rollbacks' }).locator('> li');
  await expect(streaks).toHaveText([
    /Undone by.*A mistake/,
    /The plan.*Brief reverted/,
    /Spiral.*2 turns in a row.*Next turn recovered.*Tool error.*False duplicate/,
  ]);
  await expectAccessible(page);
  await page.getByRole('row', { name: /scrape_website/ }).click();
  await expect(streaks).toHaveCount(1);
  await page.setViewportSize({ width: 390, height: 844 });
  await expectNoSidewaysScroll(page);
  await page.setViewportSize({ width: 1360, height: 860 });

  await page.getByRole('link', { name: 'Turn 2' }).click();
  await expect(page.getByRole('complementary', { name: 'The chosen step' })).toContainText(
    'it had run only in turns that were discarded',
  );
  await expect(page.getByRole('treeitem', { name: /Sub-agent turn/, level: 4 })).toHaveCount(2);
  await expect(page.getByRole('button', { name: 'Comment' })).toBeDisabled();

  await visit(page, '/traces?tab=spans');
  await page.getByRole('link', { name: 'Answer a question' }).click();
  await expect(page.getByRole('note', { name: 'Totals' })).toContainText('2 spans · 77 tokens');
});
