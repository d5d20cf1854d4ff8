import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { test, writer } from './testing/fixtures';
import { readChanges } from './read-changes';
import { mirrorFromScratch, mirrorOf } from './testing/mirrors';

const filesBeside = ({ path }) =>
  fs
    .readdirSync(dirname(path), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => join(dirname(path), name))
    .map((file) => [
      file,
      fs.statSync(file).mtimeMs,
      createHash('sha256').update(fs.readFileSync(file)).digest('hex'),
    ]);

describe.each(['WAL', 'DELETE'])('a board in %s mode', (mode) => {
  test.for(['', 'held'])(
    'is followed while another process writes to it (%s)',
    async (held, { box, root, live }) => {
      const board = root.board(undefined, mode);
      await live.attach();
      let writing = true;
      const done = execa(process.execPath, [writer, board.path, '20', held], { env: { BUSY_MS: '5000' } });
      const finished = done.finally(() => (writing = false));
      const seen = new Set();
      while (writing) {
        await live.follow();
        seen.add((await live.source()).counts.events);
      }
      await finished;
      await live.follow();

      expect(seen.size).toBeGreaterThan(1);
      expect(await live.source()).toMatchObject({
        fault: null,
        counts: { tasks: 16, attempts: 16, feedback: 16 },
      });
      expect(board.sql('PRAGMA file.integrity_check')).toEqual([{ integrity_check: 'ok' }]);
      expect(await mirrorOf(box)).toEqual(await mirrorFromScratch(box));
    },
  );

  test('is never changed, and gets no file beside it', async ({ box, root, live }) => {
    const board = root.board(undefined, mode).add('a').claim('a');
    const before = filesBeside(board);
    const { id } = await live.attach();
    await box.act('hold', { taskIds: [(await live.task('a')).id], dryRun: true });
    expect(filesBeside(board)).toEqual(before);

    board.complete('a');
    const after = filesBeside(board);
    await live.follow();
    expect(await live.states()).toEqual({ a: 'done' });
    await box.post(`/sources/${id}/remove`);
    expect(filesBeside(board)).toEqual(after);
  });
});

test('rows that are still in the WAL are read, and neither file is changed', async ({
  board,
  live,
  onTestFinished,
}) => {
  const script = `const db = new (require('libsql'))(process.argv[1]);
    db.exec("INSERT INTO tasks (id, title, status, created_at) VALUES ('a', 'In the WAL', 'ready', 1e9)");
    console.log('written'); setInterval(() => db.inTransaction, 1000)`;
  const holder = execa(process.execPath, ['-e', script, board.path], { reject: false });
  onTestFinished(() => void holder.kill());
  await new Promise((resolve) => holder.stdout.once('data', resolve));

  const contents = () => filesBeside(board).filter(([file]) => !file.endsWith('-shm'));
  const before = contents();
  await live.attach();
  expect((await live.task('a')).title).toBe('In the WAL');
  expect(before).toHaveLength(2);
  expect(contents()).toEqual(before);
});

test('new, changed and deleted rows of every table arrive', async ({ box, board, live }) => {
  board
    .add('a')
    .add('b')
    .add('c', { parents: ['a'] })
    .claim('a')
    .comment('a', 'First');
  await live.attach();
  const { id } = await live.task('a');

  board
    .complete('a', 'Built')
    .remove('b')
    .add('d', { parents: ['c'] });
  board.sql("UPDATE task_comments SET body = 'Corrected'");
  board.sql("UPDATE tasks SET body = 'No event tells of this' WHERE id = 'c'");
  board.sql("DELETE FROM task_links WHERE child_id = 'c'");
  board.sql("DELETE FROM task_events WHERE kind = 'spawned'");
  await live.follow();

  expect(await live.states()).toEqual({ a: 'done', c: 'waiting', d: 'waiting' });
  expect(await live.task('a')).toMatchObject({ id, result: { output: 'Built' } });
  expect((await live.task('c')).payload).toEqual({ body: 'No event tells of this' });
  expect((await live.task('c')).briefId).toBe((await live.task('d')).briefId);
  expect((await live.task('c')).briefId).not.toBe((await live.task('a')).briefId);
  const trace = (await box.trace({ id })).map(({ data }) => data.text ?? data.kind);
  expect(trace).toEqual(['created', 'claimed', 'commented', 'Corrected', 'completed']);
});

test('any series of changes leaves the mirror that a fresh reading gives', async ({ box, root, live }) => {
  const moves = {
    add: (board, id) => board.row(id) || board.add(id),
    claim: (board, id) =>
      board.row(id)?.status === 'ready' && board.claim(id, `yard:${id.charCodeAt(0) % 2}`),
    crash: (board, id) => board.row(id)?.status === 'running' && board.crash(id),
    complete: (board, id) => board.row(id) && board.complete(id),
    block: (board, id) => board.row(id) && board.block(id, 'Why?'),
    comment: (board, id) => board.row(id) && board.comment(id, 'Hm'),
    link: (board, id, other) =>
      id < other && board.sql('INSERT OR IGNORE INTO task_links VALUES (?, ?)', id, other),
    unlink: (board, id) => board.sql('DELETE FROM task_links WHERE child_id = ?', id),
    forget: (board, id) => board.sql('DELETE FROM task_events WHERE task_id = ?', id),
    dropRun: (board, id) =>
      board.sql('DELETE FROM task_runs WHERE id = (SELECT min(id) FROM task_runs WHERE task_id = ?)', id),
    remove: (board, id) => board.remove(id),
  };
  const id = fc.constantFrom('a', 'b', 'c', 'd');
  const steps = fc.array(fc.tuple(fc.constantFrom('add', 'claim', 'claim', ...Object.keys(moves)), id, id), {
    minLength: 30,
    maxLength: 40,
  });
  for (const [run, series] of fc.sample(steps, { numRuns: 6, seed: 6 }).entries()) {
    const board = root.board(`run-${run}`).ago(60).add('a').add('b').add('c');
    const source = await live.attach(board.path);
    for (const [index, [move, id, other]] of series.entries()) {
      moves[move](board.ago(50 - index), id, other);
      await live.follow();
    }
    expect(await mirrorOf(box), JSON.stringify(series)).toEqual(await mirrorFromScratch(box));
    await box.post(`/sources/${source.id}/remove`);
  }
});

test('a change writes only its own rows, and a deletion far back in a long history is found too', async ({
  box,
  board,
  live,
}) => {
  board.transaction(() => {
    for (let number = 0; number < 1000; number++)
      board.add(`t${number}`).claim(`t${number}`).complete(`t${number}`);
  });
  expect((await live.attach()).counts.events).toBe(4000);
  await box.db.event.updateMany({ data: { actor: 'untouched' } });

  board.comment('t5', 'Late').sql("DELETE FROM task_events WHERE task_id = 't999'");
  await live.follow();
  expect(await box.db.event.count({ where: { actor: { not: 'untouched' } } })).toBe(2);
  for (let looks = 0; looks < 3; looks++) await live.follow();
  expect(await box.db.event.count({ where: { actor: 'untouched' } })).toBe(3996);
});

test('an idle board is not read, and a changed one keeps the cards that have not changed', async ({
  board,
}) => {
  const first = await readChanges(board.add('a').add('b').path);
  expect(await readChanges(board.path, first)).toBe(first);

  const second = await readChanges(board.claim('b').path, first);
  expect(['a', 'b'].map((id) => second.cards.get(id) === first.cards.get(id))).toEqual([true, false]);
  expect(await readChanges(board.path, second)).toBe(second);
});

test('unknown columns, statuses and event kinds, and a bad payload, are shown as they are', async ({
  box,
  board,
  live,
}) => {
  board.add('a');
  await live.attach();
  board.sql('ALTER TABLE tasks ADD COLUMN "odd ""mood""" TEXT');
  board.sql(
    `UPDATE tasks SET "odd ""mood""" = 'sunny', status = 'dreaming', title = CAST(x'48ff00' AS TEXT)`,
  );
  board.sql(
    "INSERT INTO task_events (task_id, kind, payload, created_at) VALUES ('a', 'mused', '{broken', 'soon')",
  );
  await live.follow();

  const task = await live.task('a');
  expect(task).toMatchObject({ payload: { 'odd "mood"': 'sunny' }, origin: { status: 'dreaming' } });
  expect(task.title).toMatch(/^H\uFFFD/);
  expect((await box.trace(task)).at(-1).data).toMatchObject({ kind: 'mused', payload: '{broken' });
  expect(await box.list('/findings')).toEqual([]);
});
