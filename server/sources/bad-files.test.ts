import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { request, span, tokens } from '../provenance/spans/testing/otlp';
import { consoleOf } from '../provenance/traces/testing/console';
import { anything, awkward, sample } from '../testing/awkward';
import { test } from './hermes/testing/fixtures';
import * as log from './mirothinker/testing/script';

const soundLog = log.logText(
  [
    [log.usage('Input: 100, Output: 10'), log.answer(1), log.search('towers'), log.badScrape()],
    [log.answer(1), log.duplicate('google_search_towers')],
    [log.answer(1), log.session(1, 'Find its height', log.answer(1, log.sub)), log.loopEnd()],
  ],
  { main_agent_message_history: log.history('Which tower?', 'This one') },
);

const event = { name: 'exception', timeUnixNano: '1', attributes: [] };
const soundSpans = JSON.stringify(
  request([
    span(1, { status: { code: 2 }, events: [event] }),
    span(2, { parent: 1, attributes: tokens(5, 7) }),
  ]),
);

function soundBoard(board) {
  board.add('a').claim('a').crash('a').claim('a').giveUp('a').comment('a', 'Again?');
  board
    .add('b', { parents: ['a'] })
    .add('c')
    .claim('c')
    .complete('c');
  return board.add('d').claim('d').block('d', 'Which year?').add('e').claim('e');
}

/** Each place in a JSON value, as its holder and key. */
const placesIn = (holder) =>
  Object.entries(holder).flatMap(([key, value]) => [
    [holder, key],
    ...(value && typeof value === 'object' ? placesIn(value) : []),
  ]);

const edits = (values) => fc.array(fc.tuple(fc.noBias(fc.nat()), values), { minLength: 1, maxLength: 3 });

const withOddValues = (text) =>
  edits(fc.option(anything, { nil: undefined })).map((changes) => {
    const json = JSON.parse(text);
    const places = placesIn(json);
    for (const [at, value] of changes) {
      const [holder, key] = places[at % places.length];
      holder[key] = value;
    }
    return JSON.stringify(json);
  });

/** Mostly letters, since almost any other byte leaves a text file with nothing to read past its first check. */
const oddByte = fc.oneof(
  { arbitrary: fc.integer({ min: 97, max: 122 }), weight: 3 },
  { arbitrary: fc.nat(255), weight: 1 },
);

/** Only bytes in use are changed, since most of a small board is zeros. */
const withOddBytes = (sound) =>
  fc
    .tuple(edits(oddByte), fc.option(fc.noBias(fc.nat(sound.length)), { freq: 2, nil: undefined }))
    .map(([changes, end]) => {
      const bytes = Buffer.from(sound);
      const used = [...bytes.keys()].filter((at) => bytes[at] !== 0);
      for (const [at, byte] of changes) bytes[used[at % used.length]] = byte;
      return bytes.subarray(0, end);
    });

/** A file is refused and leaves nothing behind, or else all that it holds can be read. */
async function isRead(box, body, label) {
  const stored = () => Promise.all(['source', 'task', 'event', 'span'].map((table) => box.db[table].count()));
  const before = await stored();
  const headers = { authorization: `Bearer ${box.adminToken}` };
  const response = await fetch(`${box.url}/api/v1/sources?name=odd`, { method: 'POST', headers, body });
  expect(response.status, `${label}: ${await response.text()}`).toBeLessThan(500);
  if (response.ok) await readAll(box);
  else expect(await stored(), label).toEqual(before);
  return response.ok;
}

async function readAll(box) {
  const { traces } = consoleOf(box);
  for (const path of ['/findings', '/daemons', '/rollbacks']) await box.get(path);
  for (const { id } of await box.list('/tasks')) {
    for (const page of ['why', 'trace?format=prov']) await box.get(`/tasks/${id}/${page}`);
    await traces.waterfall.query({ id });
  }
  for (const { id } of await box.list('/sources')) await box.post(`/sources/${id}/remove`);
}

/** Some must be read, or the files would test nothing past the first check. */
async function expectSurvival(box, files) {
  let read = 0;
  for (const [body, label] of files) if (await isRead(box, body, label)) read++;
  expect(read).toBeGreaterThan(0);
}

test.for([
  ['a MiroThinker log', 'values', withOddValues(soundLog)],
  ['a MiroThinker log', 'bytes', withOddBytes(Buffer.from(soundLog))],
  ['an export of spans', 'values', withOddValues(soundSpans)],
  ['an export of spans', 'bytes', withOddBytes(Buffer.from(soundSpans))],
])('%s with odd %s is read whole, or refused', async ([, , files], { box }) => {
  await expectSurvival(
    box,
    sample(files).map((file) => [file, String(file)]),
  );
});

test('a board with odd bytes is read whole, or refused', async ({ box, root }) => {
  const sound = readFileSync(soundBoard(root.board('bytes', 'DELETE')).path);
  await expectSurvival(
    box,
    sample(withOddBytes(sound)).map((file, index) => [file, `File ${index}`]),
  );
});

test('a board with odd cells is read whole, or refused', async ({ box, root }) => {
  const cell = fc.oneof(
    fc.constantFrom(null, 'a', 'b', ...Object.values(awkward).flat()),
    anything.map((value) => JSON.stringify(value)),
  );
  const files = sample(edits(cell)).map((changes, index) => {
    const board = soundBoard(root.board(`cells-${index}`, 'DELETE'));
    const columns = ['tasks', 'task_links', 'task_runs', 'task_events', 'task_comments'].flatMap((table) =>
      board
        .sql(`PRAGMA file.table_info(${table})`)
        .filter(({ name }) => name !== 'id')
        .map(({ name }) => [table, name]),
    );
    const made = changes.map(([at, value]) => {
      const [table, column] = columns[at % columns.length];
      board.sql(`UPDATE ${table} SET ${column} = ?`, value?.toWellFormed?.() ?? value);
      return { table, column, value };
    });
    return [readFileSync(board.path), JSON.stringify(made)];
  });
  await expectSurvival(box, files);
});
