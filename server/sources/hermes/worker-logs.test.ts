import { appendFileSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { limits } from '../../model/limits';
import { test as base } from './testing/fixtures';

const test = base.extend({
  async log({ root, board }, use) {
    board.add('a').claim('a');
    mkdirSync(join(root.path, 'kanban/logs'), { recursive: true });
    await use(join(root.path, 'kanban/logs/a.log'));
  },
  /** The log of each attempt of a task. */
  logsOf: ({ box, live }, use) =>
    use(async (id) => {
      const { attempts } = await box.read(await live.task(id));
      return Promise.all(attempts.map(async ({ id }) => (await box.get(`/attempts/${id}/logs`)).text));
    }),
});

test('what a worker writes goes to the attempt that is running, once', async ({
  box,
  board,
  live,
  log,
  logsOf,
}) => {
  writeFileSync(log, 'one\n');
  await live.attach();
  appendFileSync(log, 'two\n');
  await live.follow();
  board.crash('a').claim('a');
  appendFileSync(log, 'three\n');
  await live.follow();
  await box.restart(60_000);
  appendFileSync(log, 'four\n');
  await live.follow();
  expect(await logsOf('a')).toEqual(['one\ntwo\n', 'three\nfour\n']);
});

test('half a line waits until the file rests, so no character or secret is split', async ({
  box,
  live,
  log,
  logsOf,
}) => {
  const bytes = Buffer.from(`née ${box.adminToken}`);
  await live.attach();
  for (const piece of [bytes.subarray(0, 2), bytes.subarray(2, 10), bytes.subarray(10), '']) {
    appendFileSync(log, piece);
    await live.follow();
  }
  expect(await logsOf('a')).toEqual(['née [masked]']);
});

test('a rotated log goes on in its new file', async ({ live, log, logsOf }) => {
  writeFileSync(log, 'old\n');
  await live.attach();
  renameSync(log, `${log}.1`);
  writeFileSync(log, 'and new\n');
  await live.follow();
  expect(await logsOf('a')).toEqual(['old\nand new\n']);
});

test('a huge log keeps its two ends', async ({ live, log, logsOf }) => {
  writeFileSync(log, `first\n${'.'.repeat(5 * limits.logEndBytes)}\nlast\n`);
  await live.attach();
  const [text] = await logsOf('a');
  expect(text.replace(/\.+/g, '.')).toBe('first\n.\n[3,145,740 bytes dropped]\n.\nlast\n');
});

test("a named board's logs are in its own folder", async ({ root, live, logsOf }) => {
  const board = root.board('ops').add('b').claim('b');
  mkdirSync(board.beside('logs'));
  writeFileSync(board.beside('logs/b.log'), 'hello\n');
  await live.attach();
  expect(await logsOf('b')).toEqual(['hello\n']);
});

test('neither a link nor a task id leads out of the folder of logs', async ({
  root,
  board,
  live,
  log,
  logsOf,
}) => {
  writeFileSync(join(root.path, 'private.log'), 'Not a log\n');
  symlinkSync(join(root.path, 'private.log'), log);
  board.add('../../private').claim('../../private');
  await live.attach();
  expect([await logsOf('a'), await logsOf('../../private')]).toEqual([[''], ['']]);
});
