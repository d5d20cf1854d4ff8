import { expect } from 'vitest';
import { test } from '../../testing/box';

test('docs/openapi.json is the document that the server generates (to renew it: npm run openapi)', async ({
  box,
}) => {
  const document = await box.as(null).get('/openapi.json');
  await expect(`${JSON.stringify(document, null, 1)}\n`).toMatchFileSnapshot('../../../docs/openapi.json');
});
