import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { readMigrations } from '../../platform/migrate';
import { withSession } from '../../platform/postgres-session';
import { test } from '../../testing/box';
import { serverUrl } from '../../testing/postgres';
import { readBackup } from './format';
import { restore } from './restore';
import { backUp, download, fileOf, linesOf, newFolder, newTarget, restored } from './testing/targets';
import { withWholeEnums } from './whole-enums';

test('it is of one instant, although the server goes on writing', async ({ box }) => {
  await box.tasks(2000);
  let writing = true;
  const writers = [1, 2, 3].map(async () => {
    while (writing) await box.task().then(() => setTimeout(10));
  });
  const rows = linesOf(await download(box)).map((line) => JSON.parse(line));
  writing = false;
  await Promise.all(writers);

  const created = rows.filter(({ row }) => row?.kind === 'task.created').map(({ row }) => row.taskId);
  const tasks = rows.filter(({ table }) => table === 'task').map(({ row }) => row.id);
  expect(tasks.length).toBeGreaterThanOrEqual(2000);
  expect(tasks.sort()).toEqual(created.sort());
});

test('a download that stalls, or is given up, holds nothing', async ({ box }) => {
  for (let count = 0; count < 4; count++) await box.task({ payload: randomBytes(500_000).toString('hex') });
  const [stalled, givenUp] = [backUp(box), backUp(box)].map((stream) => stream[Symbol.asyncIterator]());
  const { value: first } = await stalled.next();
  await givenUp.next();
  await givenUp.return();

  await box.task();
  const inTransaction = () => box.db.$queryRaw`
    SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%' AND pid <> pg_backend_pid()`;
  await expect.poll(inTransaction).toEqual([]);
  const lines = linesOf(Buffer.concat([first, await buffer(Readable.from(stalled))]));
  expect(lines.filter((line) => line.startsWith('{"table":"task"'))).toHaveLength(4);
});

test('no migration adds a value to an enum in a way that a restore could not use', () => {
  for (const { name, sql } of withWholeEnums(readMigrations())) expect(sql, name).not.toMatch(/ADD\s+VALUE/i);
});

test('only an admin may take one', async ({ box }) => {
  expect(await (await box.role('operator')).send('GET', '/backup')).toMatchObject({ status: 403 });
});

describe('a file written by hand in the first format, at the first migration', () => {
  const [{ name, checksum }] = readMigrations();
  const header = (fields) =>
    JSON.stringify({
      format: 'signalbox-backup',
      version: 1,
      takenAt: '2026-01-01T00:00:00.000Z',
      migrations: [{ name, checksum }],
      ...fields,
    });
  const row = '{"table":"queue","row":{"name":"work","streakTaskIds":["a"],"version":7}}';
  const end = '{"end":true,"rows":1}';
  const whole = fileOf([header(), row, end]);

  test('restores after a failed try, is upgraded, and is never overwritten', async () => {
    const target = await newTarget();
    const orphan = '{"table":"dependency","row":{"taskId":"a","dependsOnId":"b"}}';
    for (const [file, message] of [
      [whole.subarray(0, -4), 'cut off'],
      ...(serverUrl ? [[fileOf([header(), orphan, end]), 'violates foreign key']] : []),
    ]) {
      await expect(restore(Readable.from([file]), target)).rejects.toThrow(message);
      const tables = ({ query }) => query(`SELECT FROM pg_tables WHERE schemaname = 'public'`);
      expect(
        serverUrl ? (await withSession(target.databaseUrl, tables)).rows : readdirSync(target.parent),
      ).toEqual([]);
    }

    const { client: db } = await restored(whole, target);
    await expect(restore(Readable.from([whole]), target)).rejects.toThrow('is not empty');
    expect(await db.queue.findMany()).toMatchObject([{ name: 'work', streakTaskIds: ['a'], version: 7 }]);
    expect(await db.$queryRaw`SELECT id FROM _prisma_migrations`).toHaveLength(readMigrations().length);
  });

  test("leaves out, and names, another program's table that shared the schema", async () => {
    const file = fileOf([header(), '{"table":"orders","row":{"id":1}}', row, '{"end":true,"rows":2}']);
    expect(await restore(Readable.from([file]), await newTarget())).toMatchObject({
      rows: 1,
      foreignTables: ['orders'],
    });
  });

  test.for([
    ['nothing in it', Buffer.alloc(0), 'cut off'],
    ['other text', Buffer.from('-- PostgreSQL database dump'), 'not a Signalbox backup'],
    ['other gzipped text', fileOf(['{}']), 'not a Signalbox backup'],
    ['a later format', fileOf([header({ version: 2 })]), 'needs a newer Signalbox'],
    [
      'a later migration',
      fileOf([header({ migrations: [{ name: 'next', checksum: '' }] })]),
      'migration next',
    ],
  ])('with %s is refused before any database is opened', async ([, file, message]) => {
    const { parent, dataDir } = newFolder();
    await expect(restore(Readable.from([file]), { dataDir })).rejects.toThrow(message);
    expect(readdirSync(parent)).toEqual([]);
  });

  test.for([
    ['no trailer', fileOf([header(), row]), 'cut off'],
    ['a row missing', fileOf([header(), end]), 'has 0 of its 1 rows'],
    ['a stray line', fileOf([header(), 'x', end]), 'line 2 is not a row'],
    ['another behind it', Buffer.concat([whole, whole]), 'goes on after its end'],
    ['a flipped bit', whole.map((byte, at) => (at === whole.length - 6 ? byte ^ 1 : byte)), 'damaged'],
  ])('with %s does not pass for whole', async ([, file, message]) => {
    const read = async () => Readable.from((await readBackup(Readable.from([file]))).rows).toArray();
    await expect(read()).rejects.toThrow(message);
  });
});
