import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from './hermes/testing/fixtures';

const attach = (client, path) => client.send('POST', '/sources/attach', { kind: 'hermes', path });

test("a root's boards share one list of findings, which a source filters", async ({ box, root, board }) => {
  board.add('a').block('a', 'Red?');
  root.board('ops').add('a').block('a', 'Red?');
  writeFileSync(root.board('broken').path, 'Not a board');

  const { items, skipped } = (await attach(box, root.path)).body;
  expect(items).toMatchObject([
    { path: board.path, live: true, counts: { tasks: 1 } },
    { name: 'boards/ops/kanban.db' },
  ]);
  expect(skipped).toMatchObject([{ reason: expect.stringContaining('not an SQLite database') }]);
  expect(await box.list('/findings')).toHaveLength(2);
  expect(await box.list(`/findings?sourceId=${items[1].id}`)).toMatchObject([
    { source: { id: items[1].id } },
  ]);
});

test("with no path it takes the server's Hermes root, also from a profile's home", async ({
  box,
  root,
  board,
}) => {
  box.services.settings.environment.HERMES_HOME = join(root.path, 'profiles/mason');
  expect((await attach(box)).body.items).toMatchObject([{ path: board.path }]);
});

test('one board is one source, however it is named', async ({ box, root, board }) => {
  symlinkSync(root.path, join(root.path, 'link'));
  await Promise.all(
    [root.path, `${root.path}/`, board.path, join(root.path, 'link')].map((path) => attach(box, path)),
  );
  expect(await box.list('/sources')).toHaveLength(1);
});

test('a path with no board is refused with the cause, and leaves nothing', async ({ box, root }) => {
  writeFileSync(join(root.path, 'empty.db'), '');
  const causes = [
    [root.path, /no Hermes board in/],
    [join(root.path, 'missing.db'), /no such file/],
    [join(root.path, 'empty.db'), /empty/],
    ['kanban.db', /whole path/],
  ];
  for (const [path, cause] of causes)
    expect((await attach(box, path)).body).toMatchObject({
      code: 'invalid',
      detail: expect.stringMatching(cause),
    });
  expect(await box.list('/sources')).toEqual([]);
});

test('only an admin attaches or detaches', async ({ box, board, live }) => {
  const operator = await box.role('operator');
  expect((await attach(operator, board.path)).status).toBe(403);
  const { id } = await live.attach();
  expect((await operator.send('POST', `/sources/${id}/remove`, {})).status).toBe(403);
});

test('detaching forgets all of the mirror, even while the board changes', async ({ box, board, live }) => {
  board.add('a').claim('a');
  const { id } = await live.attach();
  board.add('b');
  await Promise.all([live.follow(), box.post(`/sources/${id}/remove`)]);
  await live.follow();
  for (const table of ['source', 'task', 'brief', 'daemon', 'attempt', 'event'])
    expect(await box.db[table].count(), table).toBe(0);
});

test('mirrored tasks are neither claimed nor swept', async ({ box, board, live }) => {
  board.ago(60).add('a').add('b').claim('b');
  await live.attach();
  expect(await box.claim(await box.daemon('worker', { queues: ['mason'] }))).toBeUndefined();
  await box.sweep();
  expect(await live.states()).toEqual({ a: 'ready', b: 'running' });
});
