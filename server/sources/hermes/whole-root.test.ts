import { cpSync, existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { packageRoot } from '../../platform/package-root';
import { boardFormat } from './format';
import { boardsIn } from './layout';
import { causesOn, findingsOn } from './testing/diagnose';
import { test } from './testing/fixtures';

/** Claims the tasks an hour ago, and keeps them alive until now. */
function busy(board, ...ids) {
  for (const id of ids) board.ago(60).add(id).claim(id).ago(4).extend(id).ago(0).event(id, 'heartbeat');
  return board;
}

describe('a task that has been ready for 50 minutes', () => {
  const roots = {
    'waits for the cap': [{ max_in_progress: 2 }, (board) => busy(board, 'x', 'y'), {}],
    'waits for a cap that another board fills': [
      { max_in_progress: 1 },
      (_, root) => busy(root.board('ops'), 'x'),
      {},
    ],
    "waits for its board's cap": [{ max_spawn: 1 }, (board) => busy(board, 'x'), {}],
    "waits for its profile's cap": [{ max_in_progress_per_profile: 1 }, (board) => busy(board, 'x'), {}],
    'waits for the default assignee': [
      { default_assignee: 'Scout', max_in_progress: 1 },
      (board) => busy(board, 'x').set('a', { assignee: null }),
      {},
    ],
    'waits for a place that has only just come free': [
      { max_in_progress: 1 },
      (board) => busy(board, 'x').complete('x'),
      {},
    ],
    'waits for a tick that comes every hour': [{ dispatch_interval_seconds: 3600 }, () => {}, {}],
    'waits for a pause to end': [{}, (_, root) => root.write('ESTOP', ''), {}],
    'waits for a person to review it': [
      { review_dispatch: false },
      (board) => board.set('a', { status: 'review' }),
      {},
    ],
    'is behind more workers than the cap allows': [
      { max_in_progress: 1 },
      (board) => busy(board, 'x', 'y'),
      { a: 'backlog' },
    ],
    'waits for a cap that Hermes takes from the memory': [{}, (board) => busy(board, 'x', 'y'), {}],
    'has room that no dispatcher uses': [
      { max_in_progress: 3 },
      (board) => board.ago(10).add('x').claim('x').ago(0).event('x', 'heartbeat'),
      { a: 'source_silent' },
    ],
    'is behind the place that is kept for a guarded review': [
      { max_in_progress: 1 },
      (board) =>
        board.ago(0).add('r', { status: 'review' }).event('r', 'respawn_guarded', { reason: 'blocker_auth' }),
      { r: 'guarded' },
    ],
  };
  test.for(Object.keys(roots))('%s', async (name, { root, board }) => {
    const [config, arrange, causes] = roots[name];
    root.configure(config);
    arrange(board.ago(50).add('a'), root);
    expect(await causesOn(board)).toEqual(causes);
  });
});

test('a task that newer work keeps overtaking is starved', async ({ root, board }) => {
  root.configure({ max_in_progress: 1 });
  board.ago(300).add('a').ago(1).add('urgent').claim('urgent');
  expect(await causesOn(board)).toEqual({ a: 'backlog' });
});

test('an index with wrong entries is damage that Hermes can repair', async ({ board }) => {
  board.add('a').connected((db) =>
    db.exec(`PRAGMA writable_schema = ON;
      UPDATE file.sqlite_master SET sql = replace(sql, 'created_at', 'kind') WHERE name = 'events_of_task'`),
  );
  expect(await findingsOn(board)).toMatchObject([
    { cause: 'source_damaged', advice: { command: expect.stringMatching(/ repair$/) } },
  ]);
});

test('a pause that has kept work waiting for a day is forgotten', async ({ root, board }) => {
  board.ago(2000).add('a');
  root.write('ESTOP', '');
  utimesSync(join(root.path, 'ESTOP'), 1, 1);
  expect(await findingsOn(board)).toMatchObject([
    { cause: 'forgotten', advice: { command: expect.stringMatching(/hermes resume$/) } },
  ]);
});

test('a config is read as users save it, and one that is broken is not quoted', async ({
  box,
  root,
  board,
  live,
}) => {
  board.ago(50).add('a', { status: 'review' });
  root.write(
    'config.yaml',
    '\uFEFFapi_key: hunter2\r\nkanban:\r\n  review_dispatch: off\r\n  max_in_progress: lots\r\n',
  );
  await live.attach();
  expect(await live.causes()).toEqual([]);
  expect(JSON.stringify(await box.db.source.findMany())).not.toContain('hunter2');

  root.write('config.yaml', 'api_key: "hunter2\nkanban: [');
  await live.follow();
  expect(await live.causes()).toEqual(['source_silent']);
  expect(JSON.stringify(await box.db.source.findMany())).not.toContain('hunter2');
});

function crashes(root, board, logs) {
  for (const [id, log] of Object.entries(logs)) {
    root.write(`kanban/logs/${id}.log`, log);
    board.add(id).claim(id).crash(id, 'pid 4242 exited with code 1').giveUp(id);
  }
}

test("crashes are told apart by what their workers' logs say of the last run", async ({ root, board }) => {
  crashes(root, board, {
    a: 'Error: Unknown skill(s): maps\n',
    b: 'Query: work kanban task b\nError: old\nQuery: work kanban task b\n\x1b[31m❌ HTTP 402: No credit\x1b[0m\r\nSession: 1\r\n',
  });
  expect((await findingsOn(board)).map(({ summary }) => summary).sort()).toEqual([
    '"Task a" failed once: Error: Unknown skill(s): maps (worker exited with code 1)',
    '"Task b" failed once: HTTP 402: No credit (worker exited with code 1)',
  ]);
});

describe('a copy for an import', () => {
  async function importCopy(box, board) {
    await boardFormat.copy(board.path, board.beside('copy'));
    const headers = { authorization: `Bearer ${box.adminToken}`, 'content-type': 'application/octet-stream' };
    await fetch(`${box.url}/api/v1/sources?name=kanban.db`, {
      method: 'POST',
      headers,
      body: readFileSync(board.beside('copy')),
    });
    return box.list('/findings');
  }

  test('carries what the root says, and nobody’s chat id', async ({ box, root, board }) => {
    crashes(root, board, { a: 'Error: Unknown skill(s): maps\n' });
    board.add('b', { assignee: 'scuot' }).sql("INSERT INTO kanban_notify_subs VALUES ('a', 'chat-4711')");
    expect((await importCopy(box, board)).map(({ summary }) => summary).sort()).toEqual([
      expect.stringContaining('maps'),
      expect.stringContaining('Did you mean "scout"?'),
    ]);
    expect(readFileSync(board.beside('copy'), 'latin1')).not.toContain('chat-4711');
  });

  test('of a damaged board is still called damaged', async ({ box, root }) => {
    const board = root.board(undefined, 'DELETE').add('a');
    board.damage();
    expect(await importCopy(box, board)).toMatchObject([{ cause: 'source_damaged', taskCount: 1 }]);
  });
});

test('a live board is called damaged, and takes no command, until it is replaced', async ({
  box,
  root,
  live,
}) => {
  const board = root.board(undefined, 'DELETE').add('a');
  await live.attach();
  cpSync(board.path, board.beside('sound'));
  board.damage();
  await live.follow();
  expect(await live.causes()).toEqual(['source_damaged']);
  const { results } = await box.act('hold', { taskIds: [(await live.task('a')).id] });
  expect([results[0].detail, board.calls()]).toEqual([expect.stringContaining('damaged'), []]);

  cpSync(board.beside('sound'), board.path);
  await live.follow();
  expect(await live.causes()).toEqual([]);
});

test('a new board under an attached root appears by itself, and a detached one stays away', async ({
  box,
  root,
  board,
  live,
}) => {
  const names = async () =>
    (await live.follow(), await box.list('/sources')).map(({ name }) => name.split('/').at(-2));
  const first = await live.attach(board.path);
  root.board('ops').add('a');
  expect(await names()).toHaveLength(1);

  await live.attach();
  await box.post(`/sources/${first.id}/remove`, {});
  root.board('web').add('b');
  expect((await names()).sort()).toEqual(['ops', 'web']);
  expect(await live.states()).toEqual({ a: 'ready', b: 'ready' });
});

// Roots that Hermes's own code wrote. They are not part of the project.
const samples = join(packageRoot, '../shared/samples/hermes-roots');
const answers = existsSync(samples) ? JSON.parse(readFileSync(join(samples, 'answers.json'), 'utf8')) : [];

describe.runIf(answers.length > 0)('the sample root', () => {
  test.for(answers)('$name gives its answer', async (answer, { root }) => {
    const copy = join(root.path, 'sample');
    cpSync(join(samples, answer.name), copy, { recursive: true });
    const all = await Promise.all(boardsIn(copy).map((path) => findingsOn({ path }, new Date(answer.asOf))));
    expect(all.flat().map(({ taskIds }) => taskIds)).toEqual(answer.root ? [[answer.root]] : []);

    const [finding] = all.flat();
    const commands = [...(finding?.remedies ?? []), finding?.advice].map((one) => one?.command).join('\n');
    if (answer.remedyVerb) expect(commands).toMatch(new RegExp(`--board default (${answer.remedyVerb}) `));
    if (answer.neverVerb) expect(commands).not.toContain(answer.neverVerb);
    if (answer.mentions) expect(finding.summary).toContain(answer.mentions);
    if (answer.damaged) expect(finding.summary).toContain('damaged');
  });
});
