import * as fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { createServices } from '../../main';
import { test } from './testing/fixtures';
import { createKanban } from './testing/kanban.js';
import { leaseMs } from '../live/follower';
import { mirrorFromScratch, mirrorOf } from './testing/mirrors';

describe('a board that cannot be read', () => {
  const damage = {
    gone: [({ path }) => fs.rmSync(path), /no such file/],
    emptied: [({ path }) => fs.truncateSync(path, 0), /empty/],
    'cut off': [({ path }) => fs.truncateSync(path, 5000), /cut off/],
    overwritten: [({ path }) => fs.writeFileSync(path, 'Not a board. '.repeat(20)), /not an SQLite/],
    corrupt: [({ path }) => fs.writeFileSync(path, fs.readFileSync(path).fill(7, 4096)), /damaged/],
    'migrated beyond recognition': [
      (board) => board.sql('ALTER TABLE tasks RENAME TO cards'),
      /no table tasks/,
    ],
  };

  test.for(Object.keys(damage))(
    'keeps its mirror, says so, and recovers: %s',
    async (kind, { box, board, live }) => {
      const [inflict, complaint] = damage[kind];
      board.add('a').claim('a');
      await live.attach();
      const [sound, mirror] = [fs.readFileSync(board.path), await mirrorOf(box)];

      inflict(board);
      await box.advance(60 * 60_000);
      await live.follow();
      const source = await live.source();
      expect(source.fault).toMatch(complaint);
      expect(await mirrorOf(box)).toEqual(mirror);
      // The running task's claim would by now have run out, but nobody knows that.
      expect(await box.list('/findings')).toMatchObject([
        {
          cause: 'source_silent',
          since: source.asOf,
          evidence: ['What you see of it was read 1 h ago.', expect.anything()],
        },
      ]);

      fs.writeFileSync(board.path, sound);
      board.complete('a');
      await live.follow();
      expect(await live.source()).toMatchObject({ fault: null });
      expect(await live.states()).toEqual({ a: 'done' });
      expect(await box.list('/findings')).toEqual([]);
    },
  );

  test('because it is locked is reported, until the lock ends', async ({
    box,
    root,
    live,
    onTestFinished,
  }) => {
    const board = root.board(undefined, 'DELETE').add('a');
    await live.attach();
    const script = `const db = new (require('libsql'))(process.argv[1]);
      db.exec("BEGIN EXCLUSIVE; UPDATE tasks SET status = 'done'"); console.log('locked');
      process.stdin.resume().on('end', () => db.exec('COMMIT'))`;
    const locker = execa(process.execPath, ['-e', script, board.path], { reject: false });
    onTestFinished(() => void locker.kill());
    await new Promise((resolve) => locker.stdout.once('data', resolve));

    await box.advance(leaseMs + 1);
    await live.follow();
    expect((await live.source()).fault).toMatch(/locked/);
    expect(await live.states()).toEqual({ a: 'ready' });

    locker.stdin.end();
    await locker;
    await live.follow();
    expect((await live.source()).fault).toBeNull();
    expect(await live.states()).toEqual({ a: 'done' });
  });

  test('for only a moment raises nothing', async ({ box, board, live }) => {
    await live.attach();
    fs.rmSync(board.path);
    await box.db.source.updateMany({ data: { asOf: new Date(Date.now() + 60_000) } });
    await live.follow();
    expect(await box.list('/findings')).toEqual([]);
  });
});

test('a board that is replaced, or restored from an older copy, is mirrored as it now is', async ({
  box,
  root,
  board,
  live,
}) => {
  board.add('a');
  const older = fs.readFileSync(board.path);
  board.claim('a').complete('a').add('b');
  await live.attach();

  fs.writeFileSync(board.path, older);
  await live.follow();
  expect(await live.states()).toEqual({ a: 'ready' });

  const other = createKanban(join(root.path, 'other.db'), 'DELETE').add('x').add('y').claim('y');
  fs.renameSync(other.path, board.path);
  await live.follow();
  expect(await live.states()).toEqual({ x: 'ready', y: 'running' });
  expect(await mirrorOf(box)).toEqual(await mirrorFromScratch(box));
});

test('of two servers only one writes, and the other takes over when it falls silent', async ({
  box,
  board,
  live,
}) => {
  const { settings, log } = box.services;
  const second = await createServices(settings, { client: box.db }, log);
  const followerId = async () => (await box.db.source.findFirstOrThrow()).followerId;
  board.add('a');
  await live.attach();
  const first = await followerId();

  second.clock.offsetMs = -60_000;
  board.add('b');
  await second.followers.catchUp();
  expect(await live.states()).toEqual({ a: 'ready' });

  second.clock.offsetMs = 60_000;
  await second.followers.catchUp();
  expect(await live.states()).toEqual({ a: 'ready', b: 'ready' });
  expect(await followerId()).not.toBe(first);

  // The first never saw `b`, so what it remembers must not be what it compares with.
  board.remove('b').claim('a');
  await box.advance(120_000);
  await Promise.all([live.follow(), live.follow()]);
  expect(await followerId()).toBe(first);
  expect(await live.states()).toEqual({ a: 'running' });
});

test('a mirror that cannot be stored is marked, and tried again', async ({
  box,
  board,
  live,
  onTestFinished,
}) => {
  await live.attach();
  box.services.log.level = 'silent';
  const lift = () => box.db.$executeRaw`ALTER TABLE task DROP CONSTRAINT IF EXISTS refuses_all`;
  onTestFinished(async () => void (await lift()));
  await box.db.$executeRaw`ALTER TABLE task ADD CONSTRAINT refuses_all CHECK (false)`;
  board.add('a');
  await box.advance(leaseMs + 1);
  await live.follow();
  expect((await live.source()).fault).toMatch(/failed to mirror/);

  await lift();
  await box.advance(leaseMs + 1);
  await live.follow();
  expect([(await live.source()).fault, await live.states()]).toEqual([null, { a: 'ready' }]);
});

test('a source survives a restart, and catches up', async ({ box, board, live }) => {
  board.add('a').add('b');
  await live.attach();
  const { id } = await live.task('a');
  board.complete('a').remove('b');
  await box.restart(60_000);
  await live.follow();
  expect(await box.list('/tasks')).toMatchObject([{ id, state: 'done' }]);
});
