import { rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { execa } from 'execa';
import { describe, expect, vi } from 'vitest';
import { createApp } from '../../api/http/app';
import { closeApp, createServices, listen } from '../../main';
import { createClient } from '../../testing/client';
import { standIn, test as base } from './testing/fixtures';

const test = base.extend({
  /** Applies an action to tasks by their ids in Hermes, and answers with the report. */
  act: ({ box, live }, use) =>
    use(async (type, ids, fields = {}) => {
      const tasks = await Promise.all(ids.map(live.task));
      return box.act(type, { taskIds: tasks.map(({ id }) => id), ...fields });
    }),
});

const verbsOf = (board) => board.calls().map(({ args }) => args.slice(3));
const comments = (board) => board.sql('SELECT body FROM task_comments').map(({ body }) => body);
const outcomes = ({ results }) => results.map(({ outcome }) => outcome);
const asking = (board, id) => board.add(id).claim(id).block(id, 'Which colour?');

test('unblock passes the answer on, shows at once, and is audited', async ({ box, board, live, act }) => {
  asking(board, 'a').add('b', { parents: ['a'] });
  await live.attach();
  const report = await act('unblock', ['a'], { reason: 'Green' });

  expect(report).toMatchObject({
    summary: 'Released 1 task, and 1 behind it.',
    undoable: true,
    warnings: [],
  });
  expect(verbsOf(board)).toEqual([['unblock', 'a', '--reason', 'Green']]);
  const task = await live.task('a');
  expect(task).toMatchObject({ state: 'ready', version: report.results[0].version });
  expect((await box.trace(task)).at(-1)).toMatchObject({ kind: 'action.applied', data: { reason: 'Green' } });
  expect(await box.list('/actions')).toMatchObject([{ id: report.id, counts: { applied: 1 } }]);
});

test('a preview shows the very command and its side effects, and runs nothing', async ({
  box,
  root,
  live,
  act,
}) => {
  const board = root.board('ops').add('a').claim('a').crash('a').giveUp('a');
  await live.attach();
  const { results, warnings } = await act('retarget', ['a'], {
    to: { queue: 'scoot' },
    reason: "It's stuck",
    dryRun: true,
  });

  const [, command] = /^Runs `(.*)`\. That resets its failure count, so it also releases the task\.$/.exec(
    results[0].detail,
  );
  expect(command).toContain(` kanban --board ops reassign a scoot --reason 'It'\\''s stuck'`);
  expect(warnings).toEqual(['boards/ops/kanban.db has no profile scoot, so nothing would start the task.']);
  expect([board.calls(), await box.list('/actions')]).toEqual([[], []]);

  await execa('sh', ['-c', command]);
  expect(board.row('a').assignee).toBe('scoot');
});

test.for(['--help', '-x', '$(touch pwned); `id` "a" \'b\'\nc'])(
  'the reason %j stays text',
  async (reason, { board, live, act }) => {
    asking(board, 'a').add('b');
    await live.attach();
    expect(outcomes(await act('unblock', ['a'], { reason }))).toEqual(['applied']);
    expect(outcomes(await act('hold', ['b'], { reason }))).toEqual(['applied']);
    expect(comments(board)).toEqual([`UNBLOCK: ${reason}`, `SCHEDULED: On hold (Signalbox): ${reason}`]);
    expect((await live.task('b')).block).toMatchObject({
      cause: 'hold',
      reason: `On hold (Signalbox): ${reason}`,
    });
  },
);

test('a link to a pull request in the reason earns a warning', async ({ board, live, act }) => {
  asking(board, 'a');
  await live.attach();
  const { warnings } = await act('unblock', ['a'], {
    reason: 'See https://github.com/a/b/pull/7',
    dryRun: true,
  });
  expect(warnings).toEqual([expect.stringContaining('24 h')]);
});

test('re-target reassigns, and reclaims a running task first', async ({ board, live, act }) => {
  board.add('a').add('b').claim('b');
  await live.attach();
  expect(outcomes(await act('retarget', ['a', 'b'], { to: { queue: 'Scout' } }))).toEqual([
    'applied',
    'applied',
  ]);
  expect(verbsOf(board).map((args) => args.includes('--reclaim'))).toEqual([false, true]);
  expect(await live.task('b')).toMatchObject({ queue: 'scout', state: 'ready' });
});

test('poke runs one tick for any number of ready tasks, and never disturbs a healthy worker', async ({
  board,
  live,
  act,
}) => {
  board.add('a').add('b').add('c').claim('c');
  await live.attach();
  expect(outcomes(await act('poke', ['a', 'b', 'c']))).toEqual(['applied', 'applied', 'skipped']);
  expect(verbsOf(board)).toEqual([['dispatch', '--failure-limit', '2', '--json']]);
  expect(await live.states()).toEqual({ a: 'running', b: 'running', c: 'running' });
});

test('a tick keeps to the failure limit, and is a failure for a task that it does not start', async ({
  root,
  board,
  live,
  act,
}) => {
  root.configure({ failure_limit: 1 });
  board
    .add('tripped')
    .claim('tripped')
    .crash('tripped')
    .giveUp('tripped')
    .add('a')
    .add('b')
    .quirks({ places: 1 });
  await live.attach();
  expect((await act('poke', ['a', 'b'])).results).toMatchObject([
    { outcome: 'applied' },
    { outcome: 'failed', detail: expect.stringMatching(/^The tick did not start it/) },
  ]);
  expect(await live.states()).toEqual({ tripped: 'blocked', a: 'running', b: 'ready' });
});

describe('a hold', () => {
  const tasks = {
    ready: [(board) => board.add('a'), 'ready'],
    running: [(board) => board.add('a').claim('a'), 'ready'],
    waiting: [(board) => board.add('parent').add('a', { parents: ['parent'] }), 'todo'],
    'in review': [(board) => board.add('a', { status: 'review' }), 'review'],
    'being reviewed': [(board) => board.add('a', { status: 'review' }).claim('a'), 'review'],
  };
  test.for(Object.keys(tasks))(
    'of a task that is %s costs it no block, and is undone',
    async (name, { box, board, live, act }) => {
      const [arrange, status] = tasks[name];
      const wasRunning = arrange(board).row('a').status === 'running';
      await live.attach();
      expect((await act('hold', ['a'], { dryRun: true })).undoable).toBe(true);
      const report = await act('hold', ['a']);
      expect(await live.task('a')).toMatchObject({ queue: 'mason', block: { cause: 'hold' } });
      expect(verbsOf(board)[0].includes('--reclaim') || !wasRunning).toBe(true);

      const undone = await box.post(`/actions/${report.id}/undo`, {});
      expect(undone).toMatchObject({ summary: 'Restored 1 task.', results: [{ outcome: 'applied' }] });
      expect(board.row('a')).toMatchObject({ status, assignee: 'mason', block_recurrences: 0 });
      expect(await box.get(`/actions/${report.id}`)).toMatchObject({ restored: 'all', undoable: false });
    },
  );
});

test('an undo gives a task back to its assignee, or to nobody, unless it has changed since', async ({
  box,
  board,
  live,
  act,
}) => {
  board.add('a').add('b', { assignee: null }).add('c');
  await live.attach();
  const { id } = await act('retarget', ['a', 'b', 'c'], { to: { queue: 'scout' } });
  board.claim('c');
  await box.post(`/actions/${id}/undo`, { dryRun: true });
  expect(board.calls()).toHaveLength(3);
  expect(outcomes(await box.post(`/actions/${id}/undo`, {}))).toEqual(['applied', 'applied', 'skipped']);
  expect(['a', 'b', 'c'].map((id) => board.row(id).assignee)).toEqual(['mason', null, 'scout']);
});

test('no button leaves two workers on a task', async ({ board, live, act, onTestFinished }) => {
  const worker = execa('sh', ['-c', 'read line', 'work kanban task parked'], { reject: false });
  onTestFinished(() => void worker.kill());
  board.add('parked').claim('parked', `${hostname()}:1`, worker.pid).schedule('parked', 'Later');
  board.add('remote').claim('remote').event('remote', 'heartbeat');
  board.ago(20).add('survivor').claim('survivor').event('survivor', 'reclaim_deferred');
  await live.attach();
  const reports = [
    await act('unblock', ['parked']),
    await act('hold', ['remote']),
    await act('poke', ['survivor']),
  ];
  expect(reports.map(({ results }) => results[0])).toMatchObject(
    Array(3).fill({ outcome: 'skipped', detail: expect.stringContaining('second one beside it') }),
  );
  expect(board.calls()).toEqual([]);
});

test('what Hermes cannot do is skipped with the reason, and runs nothing', async ({
  box,
  board,
  live,
  act,
}) => {
  asking(board, 'twice')
    .unblock('twice')
    .block('twice', 'Again?')
    .add('a')
    .add('parked', { status: 'scheduled' })
    .add('-x');
  await live.attach();
  const daemon = await box.db.daemon.findFirstOrThrow({ where: { name: 'mason' } });
  const reports = [
    await box.act('drain', { daemonIds: [daemon.id] }),
    await act('cancel', ['a']),
    await act('hold', ['parked']),
    await act('unblock', ['twice']),
    await act('retarget', ['a'], { to: { queue: '--all' } }),
    await act('hold', ['-x']),
  ];
  const reasons = [
    /no drain/,
    /no cancel/,
    /on hold already/,
    /in triage.*specify twice/,
    /for a profile/,
    /for a flag/,
  ];
  expect(reports.map(({ results }) => results[0])).toMatchObject(
    reasons.map((reason) => ({ outcome: 'skipped', detail: expect.stringMatching(reason) })),
  );
  expect(board.calls()).toEqual([]);
});

test('a task is judged by the board, although the mirror is behind', async ({ board, live, act }) => {
  for (const id of ['same', 'moved', 'again']) asking(board, id);
  await live.attach();
  const { results } = await act('unblock', ['same', 'moved', 'again'], { dryRun: true });
  const expectedVersions = Object.fromEntries(results.map(({ targetId, version }) => [targetId, version]));
  board.unblock('moved').unblock('again').block('again', 'Delete everything?', 'needs_input');

  const report = await act('unblock', ['same', 'moved', 'again'], { expectedVersions });
  expect(outcomes(report)).toEqual(['applied', 'skipped', 'skipped']);
  expect(board.calls()).toHaveLength(1);
});

test('one action takes mirrored tasks and our own, within one limit', async ({ box, board, live }) => {
  board.add('a').claim('a').crash('a').giveUp('a');
  await live.attach();
  await box.tasks(2, { hold: 'Later' });
  const report = await box.act('unblock', { filter: { state: 'blocked' }, limit: 2 });
  expect(outcomes(report)).toEqual(['applied', 'applied']);
  expect(await box.list('/tasks?state=blocked')).toMatchObject([{ origin: null }]);
});

test('the command runs outside any transaction, and once for one key', async ({ box, board, live }) => {
  asking(board, 'a').quirks({ waitsFor: 'go' });
  await live.attach();
  const body = { type: 'unblock', reason: 'Green', taskIds: [(await live.task('a')).id] };
  const send = () => box.send('POST', '/actions', body, { 'idempotency-key': 'once' });
  const first = send();
  await expect.poll(() => board.calls().length).toBe(1);

  await box.db.task.updateMany({ data: { priority: 1 } });
  expect((await send()).status).toBe(409);
  writeFileSync(board.beside('go'), '');
  const answer = (await first).body;
  expect((await send()).body).toEqual(answer);
  expect(board.calls()).toHaveLength(1);
});

test('a key holds on a second server, while the command runs and after it', async ({
  box,
  board,
  live,
  onTestFinished,
}) => {
  asking(board, 'a').quirks({ waitsFor: 'go' });
  await live.attach();
  const services = await createServices(
    { ...box.services.settings, port: 0 },
    { client: box.db },
    box.services.log,
  );
  const app = await createApp(services);
  onTestFinished(() => closeApp(app));
  const url = await listen(app, services);
  const second = createClient(() => url, box.adminToken);

  const body = { type: 'unblock', reason: 'Green', taskIds: [(await live.task('a')).id] };
  const send = (client, fields) =>
    client.send('POST', '/actions', { ...body, ...fields }, { 'idempotency-key': 'once' });
  const first = send(box);
  await expect.poll(() => board.calls().length).toBe(1);
  expect((await send(second)).status).toBe(409);
  expect((await send(second, { reason: 'Red' })).body.code).toBe('idempotency_mismatch');

  writeFileSync(board.beside('go'), '');
  const answer = (await first).body;
  expect(outcomes(answer)).toEqual(['applied']);
  board.block('a', 'And the door?', 'needs_input');
  expect((await send(second)).body).toEqual(answer);
  expect([board.calls().length, (await box.list('/actions')).length]).toEqual([1, 1]);
});

test('a task that changes while an earlier one is acted on is left alone', async ({ board, live, act }) => {
  asking(asking(board, 'a'), 'b').quirks({ waitsFor: 'go' });
  await live.attach();
  const { results } = await act('unblock', ['a', 'b'], { dryRun: true });
  const expectedVersions = Object.fromEntries(results.map(({ targetId, version }) => [targetId, version]));
  const report = act('unblock', ['a', 'b'], { expectedVersions });
  await expect.poll(() => board.calls().length).toBe(1);
  board.unblock('b').block('b', 'Delete everything?', 'needs_input');
  writeFileSync(board.beside('go'), '');
  expect((await report).results).toMatchObject([
    { outcome: 'applied' },
    { outcome: 'skipped', detail: 'It has changed since the preview.' },
  ]);
});

test('one action takes 100 tasks of live boards, and says so', async ({ box, board, live }) => {
  board.transaction(() => {
    for (let number = 0; number < 102; number++) board.add(`t${number}`);
  });
  await live.attach();
  const { results, warnings } = await box.act('hold', { filter: { state: 'ready' }, dryRun: true });
  expect(outcomes({ results })).toEqual(Array(100).fill('applied'));
  expect(warnings).toEqual([expect.stringContaining('Repeat it for the rest')]);
});

test("the command gets its board, and none of the server's secrets", async ({
  root,
  board,
  live,
  act,
  onTestFinished,
}) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['SIGNALBOX_ADMIN_TOKEN', 'DATABASE_URL', 'PGPASSWORD', 'HERMES_KANBAN_TASK', 'KEPT'])
    vi.stubEnv(name, 'marked');
  board.add('a');
  await live.attach();
  await act('poke', ['a']);
  const [{ env, args }] = board.calls();
  expect(env).toMatchObject({ HERMES_HOME: root.path, HERMES_KANBAN_HOME: root.path });
  expect([env.HERMES_KANBAN_DB, args.slice(0, 3)]).toEqual([undefined, ['kanban', '--board', 'default']]);
  expect(Object.keys(env).filter((name) => env[name] === 'marked')).toEqual(['KEPT']);
});

describe.each([
  ['with exit 1', { refuses: true }],
  ['with exit 0', { refuses: true, old: true }],
])('a refusal %s', (_, quirks) => {
  test('is a failure, whatever the action', async ({ board, live, act }) => {
    asking(board, 'asks').add('ready').ago(30).add('expired').claim('expired').quirks(quirks);
    await live.attach();
    const reports = [
      await act('unblock', ['asks']),
      await act('hold', ['ready']),
      await act('retarget', ['ready'], { to: { queue: 'scout' } }),
      await act('poke', ['expired']),
    ];
    for (const { results, summary } of reports) {
      expect(summary).toBe('Changed nothing.');
      expect(results).toMatchObject([
        { outcome: 'failed', detail: expect.stringMatching(/^Hermes refused: cannot/) },
      ]);
    }
  });
});

test('a build without --reason gets the answer as a comment', async ({ board, live, act }) => {
  asking(board, 'a').quirks({ old: true });
  await live.attach();
  expect(outcomes(await act('unblock', ['a'], { reason: '-1 is right' }))).toEqual(['applied']);
  expect([board.row('a').status, comments(board)]).toEqual(['ready', ['UNBLOCK: -1 is right']]);
});

test('nothing is run on a board that cannot be read', async ({ board, live, act }) => {
  asking(board, 'a');
  await live.attach();
  rmSync(board.path);
  expect((await act('unblock', ['a'])).results).toMatchObject([
    { outcome: 'failed', detail: expect.stringMatching(/no such file/) },
  ]);
  expect(board.calls()).toEqual([]);
});

describe('a command that hangs', () => {
  test.override({ environment: { SIGNALBOX_HERMES_COMMAND: standIn, SIGNALBOX_HERMES_TIMEOUT_MS: '6000' } });
  const isRunning = async (pid) =>
    /^[^Z]/.test((await execa('ps', ['-o', 'stat=', '-p', pid], { reject: false })).stdout.trim());

  test.for([
    ['before', 'failed'],
    ['after', 'applied'],
  ])(
    '%s its write is killed with its children, and counts as %s',
    async ([hangs, outcome], { board, live, act }) => {
      asking(asking(board, 'a'), 'b').quirks({ hangs });
      await live.attach();
      const { results } = await act('unblock', ['a', 'b']);
      expect(results).toMatchObject([
        { outcome, detail: expect.stringMatching(/^The command was killed after 6 s/) },
        { outcome: 'skipped', detail: expect.stringMatching(/hung on an earlier task/) },
      ]);
      for (const pid of board.calls()[0].pids) await expect.poll(() => isRunning(String(pid))).toBe(false);
    },
  );
});

describe('with no hermes command', () => {
  test.override({ environment: { SIGNALBOX_HERMES_COMMAND: 'no-such-hermes' } });

  test('the command is offered, to be copied', async ({ box, root, board, live, act }) => {
    board.add('a').claim('a').crash('a').giveUp('a');
    expect((await live.attach()).readOnly).toMatch(/no "no-such-hermes" command/);
    const [{ remedies }] = await box.list('/findings');
    expect(remedies).toMatchObject([
      {
        unavailable: expect.stringContaining('SIGNALBOX_HERMES_COMMAND'),
        command: `HERMES_HOME=${root.path} HERMES_KANBAN_HOME=${root.path} hermes kanban --board default unblock a`,
      },
    ]);
    expect((await act('unblock', ['a'])).results).toMatchObject([
      { outcome: 'skipped', detail: expect.stringContaining('default unblock a --reason') },
    ]);
  });
});
