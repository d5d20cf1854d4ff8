import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { standIn, withRoot } from '../../server/sources/hermes/testing/fixtures';
import { createKanban } from '../../server/sources/hermes/testing/kanban.js';
import { withBlankDatabase } from '../../server/testing/blank-database';
import { test as base } from '../testing/fixtures';

const test = base.extend(withRoot);

describe('doctor', () => {
  test('exits 0 on a healthy board, and 1 with each cause and its command', async ({
    sandbox,
    root,
    board,
  }) => {
    board
      .add('a', { title: 'Tidy \x1b[2J up' })
      .add('b', { parents: ['a'] })
      .claim('a');
    expect(await sandbox.run(['doctor', root.path])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('nothing is stuck'),
    });

    board.crash('a', 'Disk full').giveUp('a');
    const { exitCode, stdout } = await sandbox.run(['doctor', board.path]);
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/failed once: Disk full[^]*hermes kanban --board default unblock a$/);
    expect(stdout).not.toContain('\x1b');
    expect(JSON.parse((await sandbox.run(['doctor', board.path, '--json'])).stdout)).toMatchObject({
      findings: [{ cause: 'breaker_open', taskIds: ['a'], heldUpCount: 1 }],
      rollbacks: [],
    });
  });

  test('diagnoses every board of a root, and names one that cannot be read', async ({
    sandbox,
    root,
    board,
  }) => {
    board.add('fine').claim('fine');
    root.board('ops').add('a').block('a', 'Which colour?');
    expect(await sandbox.run(['doctor', root.path])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/nothing is stuck[^]*boards\/ops\/kanban.db[^]*Which colour/),
    });

    writeFileSync(board.path, 'Not a board');
    expect(await sandbox.run(['doctor', root.path])).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining('Which colour?'),
      stderr: expect.stringContaining(board.path),
    });
  });

  test('judges a board as of a time', async ({ sandbox, board }) => {
    board.ago(600).add('a').claim('a');
    const then = new Date(Date.now() - 595 * 60_000).toISOString();
    const codes = [];
    for (const flags of [[], ['--as-of', then], ['--as-of', 'last'], ['--as-of', 'noon']])
      codes.push((await sandbox.run(['doctor', board.path, ...flags])).exitCode);
    expect(codes).toEqual([1, 0, 0, 2]);
  });

  test('exits 2 with one line that names the cause, on a file that is no board', async ({
    sandbox,
    root,
    board,
  }) => {
    const whole = readFileSync(board.add('a').path);
    board.sql('DROP TABLE task_links');
    const files = {
      'cut off: it has 9,000 bytes': whole.subarray(0, 9000),
      'cut off: it has 10 bytes': whole.subarray(0, 10),
      'The file is empty': '',
      'The file is damaged': Buffer.from(whole).fill(7, 4096),
      'not a Hermes board or': 'id,title\n1,Shopping\n',
      'no table task_links': readFileSync(board.path),
      'no such file': undefined,
    };
    for (const [index, [cause, contents]] of Object.entries(files).entries()) {
      const path = join(root.path, `${index}.db`);
      if (contents !== undefined) writeFileSync(path, contents);
      const { exitCode, stdout, stderr } = await sandbox.run(['doctor', path]);
      expect([exitCode, stdout, stderr.split('\n')]).toEqual([2, '', [expect.stringContaining(cause)]]);
    }
  });
});

test('import names a bad file and takes the rest, and a second import duplicates nothing', async ({
  cli,
  box,
  root,
  board,
}) => {
  board
    .add('a')
    .claim('a')
    .comment('a', 'Hm')
    .add('b', { parents: ['a'] });
  writeFileSync(join(root.path, 'auth.json'), '{"key": "stays here"}');
  writeFileSync(join(root.path, 'notes.txt'), 'Not a board');
  const first = await cli.run(['import', join(root.path, 'notes.txt'), root.path]);
  expect(first).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^signalbox: \S+notes.txt: It is not a Hermes board.*$/),
  });
  expect(first.stdout).toContain('2 tasks, 1 link, 1 run, 5 events, 1 comment');

  board.complete('a').remove('b');
  expect(await cli.run(['import', board.path])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^Updated/),
  });
  expect(await box.list('/sources')).toMatchObject([{ live: false, counts: { tasks: 1, events: 5 } }]);
  expect(await box.list('/tasks')).toMatchObject([{ state: 'done', attemptCount: 1 }]);
});

test('an imported board is read-only, and is judged as of its last event', async ({ cli, box, board }) => {
  board.ago(600).add('a').claim('a').add('b').block('b', 'Why?');
  await cli.run(['import', board.path]);
  const findings = await box.list('/findings');
  expect(findings).toMatchObject([
    { cause: 'question', remedies: [{ unavailable: expect.stringContaining('read-only') }] },
  ]);
  const { results } = await box.post('/actions', { ...findings[0].remedies[0].action, reason: 'Because' });
  expect(results).toMatchObject([{ outcome: 'skipped' }]);
});

test('detach takes a system for its only live source, and not for a snapshot with a like name', async ({
  cli,
  box,
  root,
  board,
}) => {
  await cli.run(['import', createKanban(join(root.path, 'hermes/kanban.db')).add('a').path]);
  await box.post('/sources/attach', { kind: 'hermes', path: board.path });
  expect((await cli.run(['detach', 'hermes'])).stdout).toMatch(/^Detached/);
  expect(await box.list('/sources')).toMatchObject([{ name: 'hermes/kanban.db', live: false }]);
});

test('a real server follows an attached root by itself, acts on it, and goes on after it is killed', async ({
  sandbox,
  root,
  board,
}) => {
  const ops = root.board('ops');
  let server = await sandbox.serve({ env: { SIGNALBOX_HERMES_COMMAND: standIn } });
  const attached = await server.cli.run(['attach', 'hermes'], { env: { HERMES_HOME: root.path } });
  expect(attached.stdout.match(/^Following/gm)).toHaveLength(2);

  board.add('t_1').block('t_1', 'Which colour?');
  await expect.poll(() => server.list('/findings')).toMatchObject([{ cause: 'question' }]);
  expect((await server.cli.run(['unblock', 't_1', '--reason', 'Green'])).exitCode).toBe(0);
  expect(board.row('t_1').status).toBe('ready');

  await server.kill('SIGKILL');
  ops.add('t_2');
  server = await server.again();
  await expect.poll(() => server.list('/tasks')).toHaveLength(2);

  expect(await server.cli.run(['detach'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Say which'),
  });
  for (const words of [['ops'], []]) expect((await server.cli.run(['detach', ...words])).exitCode).toBe(0);
  expect(await server.list('/tasks')).toEqual([]);
});

test('a server that is killed during a command keeps the audit entry, and never runs it again for that key', async ({
  sandbox,
  root,
  board,
}) => {
  for (const id of ['a', 'b']) board.add(id).claim(id).crash(id).giveUp(id).quirks({ waitsFor: 'go' });
  let server = await sandbox.serve({ env: { SIGNALBOX_HERMES_COMMAND: standIn } });
  await server.post('/sources/attach', { kind: 'hermes', path: root.path });
  const body = { type: 'unblock', reason: 'Yes', filter: { state: 'blocked' } };
  const send = () => server.send('POST', '/actions', body, { 'idempotency-key': 'once' });
  const lost = send().catch(() => 'lost');
  await expect.poll(() => board.calls().length).toBe(1);
  await server.kill('SIGKILL');
  expect(await lost).toBe('lost');

  // The command outlives the server, and takes effect.
  writeFileSync(board.beside('go'), '');
  await expect.poll(() => ['a', 'b'].map((id) => board.row(id).status)).toContain('ready');
  server = await server.again();
  const results = [
    { outcome: 'failed', detail: expect.stringMatching(/outcome is unknown.*default unblock/) },
    { outcome: 'skipped', detail: expect.stringContaining('not been tried') },
  ];
  const entries = await server.list('/actions');
  expect(entries).toMatchObject([{ reason: 'Yes', summary: 'No outcome is recorded for 2 tasks.', results }]);
  await expect.poll(send, { interval: 500 }).toMatchObject({ body: { id: entries[0].id, results } });
  expect(board.calls()).toHaveLength(1);
});

test('a bad setting of a system stops the server from starting, and attach lists the systems', async ({
  sandbox,
}) => {
  await withBlankDatabase(join(sandbox.home, '.signalbox'));
  const env = { SIGNALBOX_HERMES_TIMEOUT_MS: 'soon' };
  expect(await sandbox.run(['serve', '--port', '0'], { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('SIGNALBOX_HERMES_TIMEOUT_MS must be a whole number'),
  });
  expect(await sandbox.run(['attach', 'trello'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Say which system to attach: hermes'),
  });
});
