import { expect } from 'vitest';
import { test } from '../../testing/box';

async function send(box, path, input, key) {
  const response = await fetch(`${box.url}/api/trpc/${path}`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${box.adminToken}`,
      'content-type': 'application/json',
      'idempotency-key': key,
    },
    body: JSON.stringify(input),
  });
  const { result, error } = await response.json();
  return result?.data ?? error.data.problem;
}

test('a mutation that is sent again with its key, at once or later, is done once', async ({ box }) => {
  const { id } = await box.post('/briefs', { title: 'Launch', body: 'On Monday.' });
  const requests = {
    'briefs.create': { title: 'Another', body: '' },
    'briefs.addTask': { briefId: id, title: 'Draft it', queue: 'work' },
    'briefs.revise': { id, body: 'On Friday.', expectedRevision: 1 },
    'briefs.revert': { id, revision: 1, expectedRevision: 2 },
    'signals.send': { to: { queue: 'work' }, kind: 'note' },
  };
  for (const [path, input] of Object.entries(requests)) {
    const [first, second] = await Promise.all([1, 2].map(() => send(box, path, input, 'one')));
    expect(first).toHaveProperty('id');
    expect([second, await send(box, path, input, 'one')]).toEqual([first, first]);
  }

  const { brief, task, briefRevision, signal } = box.db;
  expect(await Promise.all([brief, task, briefRevision, signal].map((table) => table.count()))).toEqual([
    2, 1, 4, 1,
  ]);
});

test('a key serves one input, and another key does the thing again', async ({ box }) => {
  const input = { title: 'Launch', body: '' };
  await send(box, 'briefs.create', input, 'one');
  expect(await send(box, 'briefs.create', { ...input, body: 'More' }, 'one')).toMatchObject({
    code: 'idempotency_mismatch',
  });
  await send(box, 'briefs.create', input, 'two');
  expect(await box.db.brief.count()).toBe(2);
});
