import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test as base } from 'vitest';
import { readBoard } from './read-board';
import { withSqlite } from './sqlite';
import { withRoot, writer } from './testing/fixtures';

const test = base.extend(withRoot);

test.for(['WAL', 'DELETE'])(
  'in %s mode a writer need not wait for a reading, which then starts again',
  async (mode, { root }) => {
    const { path } = root.board(undefined, mode).add('a');
    const readings = [];
    const { tasks } = await withSqlite(path, (db) => {
      const board = readBoard(db);
      // Our transaction is still open, and this writer fails if it meets a lock.
      if (readings.push(board.tasks.length) === 1) execaSync(process.execPath, [writer, path, '1']);
      return board;
    });
    expect([readings, tasks.length]).toEqual([[1, 2], 2]);
  },
);

test('a reading leaves no file open', async ({ board }) => {
  await withSqlite(board.path, readBoard);
  const before = readdirSync('/dev/fd').length;
  for (let readings = 0; readings < 50; readings++) await withSqlite(board.path, readBoard);
  expect(readdirSync('/dev/fd').length).toBeLessThan(before + 25);
});

test('a copy of a board with its WAL gives the rows in that, and gains no file', async ({ root, board }) => {
  const copy = join(root.path, 'copy.db');
  board.connected(() => {
    board.add('a');
    for (const suffix of ['', '-wal']) copyFileSync(board.path + suffix, copy + suffix);
  });
  const before = readdirSync(root.path);
  expect((await withSqlite(copy, readBoard)).tasks).toMatchObject([{ id: 'a' }]);
  expect(readdirSync(root.path)).toEqual(before);
});
