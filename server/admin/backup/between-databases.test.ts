import { buffer } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { play } from '../../../cli/demo/play';
import { startScriptedModel } from '../../../cli/demo/scripted-model';
import { test } from '../../testing/box';
import { serverUrl } from '../../testing/postgres';
import { backUp, clientOf, download, newDatabase, newFolder, restored } from './testing/targets';

/** Every row of every table in PostgreSQL's own notation, which owes nothing to the backup's, every constraint and enum. */
async function contentsOf(db) {
  return db.$transaction(async (db) => {
    await db.$executeRaw`SET LOCAL timezone = 'UTC'`;
    const contents = {};
    for (const {
      name,
    } of await db.$queryRaw`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'`) {
      const row = name === '_prisma_migrations' ? 'checksum' : 'ROW(t.*)::text';
      contents[name] = (await db.$queryRawUnsafe(`SELECT ${row} AS row FROM "${name}" t`))
        .map(({ row }) => row)
        .sort();
    }
    const constraints = await db.$queryRaw`
      SELECT conname::text FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n' ORDER BY 1`;
    const enums = await db.$queryRaw`
      SELECT enumtypid::regtype::text, enumlabel::text FROM pg_enum ORDER BY enumtypid::regtype::text COLLATE "C", enumsortorder`;
    return { ...contents, constraints, enums };
  });
}

describe('a backup of the demo', () => {
  test.override({ environment: async ({}, use) => use(await startScriptedModel()) });

  test('restores into each kind of database, with every table equal', async ({ box }) => {
    const stop = new AbortController();
    const playing = play(clientOf(box), stop.signal).catch(() => {});
    const incidents = [
      { blockCause: 'breaker' },
      { blockCause: 'question' },
      { blockCause: 'spend_cap' },
      { state: 'done', title: 'Draft the purchase request' },
    ];
    const counts = () => Promise.all(incidents.map((where) => box.db.task.count({ where })));
    await expect.poll(counts, { timeout: 150_000, interval: 500 }).not.toContain(0);
    stop.abort();
    await playing;
    await box.restart();
    await box.sweep();

    const title = 'Quotes " \\ \u2028 \u2029 \r\n 😀 {"end":true}';
    await box.task({ title, payload: { text: 'é'.repeat(400_000), 'a\nkey': [1.1, 1e30, null] } });
    await box.tasks(1001);
    await box.db.$executeRaw`
    INSERT INTO event (id, at, kind, actor, data) VALUES (9007199254740993, now(), 'a', 'b', 'null')`;
    await box.db.$executeRaw`UPDATE signal SET reply = 'null', payload = '{"n": 1.000000000000000000001}'`;

    const original = await contentsOf(box.db);
    for (const name of [
      'turn',
      'call',
      'rollback',
      'signal',
      'wait',
      'action',
      'span',
      'spend',
      'saved_answer',
    ])
      expect(original[name], name).not.toEqual([]);

    const paused = { ...original, sign_in_link: [], restore_pause: [expect.any(String)] };
    const { client: embedded, withCopy } = await restored(await download(box), newFolder());
    expect(await contentsOf(embedded)).toEqual(paused);
    const copies = [embedded];
    if (serverUrl) {
      copies.push(
        (await restored(await buffer(backUp(box, { db: embedded, withCopy })), await newDatabase())).client,
      );
      expect(await contentsOf(copies[1])).toEqual(paused);
    }

    for (const db of copies) {
      const event = await db.event.create({ data: { at: new Date(), kind: 'a', actor: 'b', data: {} } });
      expect(event.id).toBe(9007199254740994n);
    }
  });
});
