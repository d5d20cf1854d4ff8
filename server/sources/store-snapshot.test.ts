import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from './hermes/testing/fixtures';

test('boards that are uploaded under one name are told apart, and keep their names', async ({
  box,
  root,
}) => {
  async function upload({ path }) {
    const response = await fetch(`${box.url}/api/v1/sources?name=kanban.db`, {
      method: 'POST',
      headers: { authorization: `Bearer ${box.adminToken}` },
      body: readFileSync(path),
    });
    const { source, updated } = await response.json();
    return [source.name, updated];
  }
  const boards = ['web', 'ops', 'lab'].map((slug) =>
    root.board(slug, 'DELETE').add(slug, { title: 'Rotate keys' }),
  );
  const names = ['kanban.db', 'kanban.db (Rotate keys)', 'kanban.db (Rotate keys, 2)'];

  for (const updated of [false, true])
    for (const [index, board] of boards.entries())
      expect(await upload(board)).toEqual([names[index], updated]);
});
