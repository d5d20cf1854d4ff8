import { readFileSync } from 'node:fs';
import { expect, test, visit } from './fixtures';

test('a server that has rendered the console still gives the OpenAPI document', async ({ page }) => {
  await visit(page, '/');
  const answer = await page.request.get('/api/v1/openapi.json');
  expect(await answer.json()).toEqual(JSON.parse(readFileSync('docs/openapi.json', 'utf8')));
});
