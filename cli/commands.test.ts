import { describe, expect } from 'vitest';
import { actionLine } from './action-line';
import { test } from './testing/fixtures';
import { root } from './testing/processes';

const why = ['--reason', 'A test'];
const refusal = (message) => ({ exitCode: 1, stderr: expect.stringContaining(message) });

const paste = (line, { cli, sandbox }) =>
  sandbox.spawn('sh', ['-c', `signalbox() { "$0" "$BIN" "$@"; }; ${line}`, process.execPath], {
    env: { ...cli.env, BIN: `${root}bin/signalbox.js` },
  }).exited;

describe('actions', () => {
  test('a name means the newest generation; a dry run changes nothing; undo takes it back', async ({
    box,
    cli,
  }) => {
    await box.daemon('worker');
    const daemon = await box.daemon('worker');
    expect((await cli.run(['drain', 'worker', '--dry-run'])).stdout).toContain('would apply');
    expect(await box.list('/actions')).toEqual([]);

    const { stdout } = await cli.run(['drain', 'worker', '--deadline', '10m', ...why]);
    expect(await box.read(daemon)).toMatchObject({
      state: 'drained',
      drain: { reason: 'A test', deadlineAt: expect.any(String) },
    });
    await cli.run(['undo', /signalbox undo (\S+)/.exec(stdout)[1], ...why]);
    expect((await box.read(daemon)).state).toBe('active');
  });

  test('a task is named by id or title, and one that has moved on is skipped', async ({ box, cli }) => {
    const [held, ready] = [await box.task({ title: 'Held', hold: 'Wait' }), await box.task()];
    const { stdout, exitCode } = await cli.run(['unblock', 'Held', ready.id, '--json', ...why]);
    expect(exitCode).toBe(0);
    expect(
      Object.fromEntries(JSON.parse(stdout).results.map(({ targetId, outcome }) => [targetId, outcome])),
    ).toEqual({
      [held.id]: 'applied',
      [ready.id]: 'skipped',
    });
  });

  test('a filter with a limit takes the first so many', async ({ box, cli }) => {
    await box.tasks(5);
    await cli.run(['cancel', '--queue', 'work', '--limit', '2', ...why]);
    expect(await box.list('/tasks?state=cancelled')).toHaveLength(2);
  });

  test('it asks where it would have to guess', async ({ box, cli }) => {
    await box.daemon('work');
    const [task] = await box.tasks(2, { title: 'Twin' });
    expect(await cli.run(['hold', 'Twin', ...why])).toMatchObject(refusal(task.id));
    expect(await cli.run(['resume', 'work', ...why])).toMatchObject(refusal('queue:work'));
    expect(await cli.run(['retarget', task.id, '--to', 'work', ...why])).toMatchObject(
      refusal('daemon:work or queue:work'),
    );
    expect(await cli.run(['pause', 'wrok', ...why])).toMatchObject(refusal('no queue called "wrok"'));
    expect(await cli.run(['drain', task.id, ...why])).toMatchObject(refusal('is not a daemon'));
    expect(await cli.run(['cancel', ...why])).toMatchObject(refusal('Say what to cancel'));
    expect(await cli.run(['cancel', task.id])).toMatchObject(refusal('--reason'));
    expect(await box.list('/actions')).toEqual([]);
  });

  test('a printed action runs in a shell as it reads', async ({ box, cli, sandbox }) => {
    const [from, to] = ["it's $(odd)", 'a b'];
    const task = await box.task({ queue: from });
    const line = actionLine(
      { type: 'retarget', filter: { queue: from, kind: 'task' }, to: { queue: to }, limit: 1 },
      'Why; not',
    );
    await paste(line, { cli, sandbox });
    expect((await box.read(task)).queue).toBe(to);
    expect(await box.list('/actions')).toMatchObject([{ reason: 'Why; not' }]);
  });

  test("a title's terminal escapes are not printed", async ({ box, cli }) => {
    const task = await box.task({ title: 'Before\u001b[2J\nafter' });
    expect((await cli.run(['hold', task.id, ...why])).stdout).toContain('Before [2J after');
  });
});

test('status and why name the root cause, and the command that they print fixes it', async ({
  box,
  cli,
  sandbox,
}) => {
  await box.sweep();
  expect(await cli.run(['status'])).toMatchObject({ exitCode: 0, stdout: 'Nothing is stuck.' });
  const unserved = await box.task({ queue: 'nobody' });
  expect((await cli.run(['status'])).stdout).toBe('Nothing is stuck yet. 1 task is ready with no daemon.');
  await box.act('cancel', { taskIds: [unserved.id] });
  const stuck = await box.task({ title: 'Fetch', failureLimit: 1 });
  await box.task({ title: 'Summarise', dependsOn: [stuck.id] });
  await box.run(await box.daemon(), 'fail', { error: 'The disk is full' });

  expect((await cli.run(['why', 'Summarise'])).stdout).toMatch(
    /waiting +Summarise\n.*blocked +Fetch[^]*The disk is full/,
  );
  expect(JSON.parse((await cli.run(['status', '--json'])).stdout).items).toMatchObject([
    { cause: 'breaker_open' },
  ]);
  const { stdout } = await cli.run(['status']);
  expect(stdout).toMatch(/^1 cause, stopping 2 tasks\.[^]*The disk is full/);
  await paste(/signalbox unblock .*/.exec(stdout)[0], { cli, sandbox });
  expect((await box.read(stuck)).state).toBe('ready');
});

test('signal reaches each of the four addresses, and warns of an unknown name', async ({ box, cli }) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  await cli.run(['signal', 'note', 'Hello', '--to', 'worker', '--stale-after', '2m']);
  await cli.run(['signal', 'note', '--to', daemon.id, '--payload', '{"n": 1}']);
  await cli.run(['signal', 'note', '--to', 'work']);
  await cli.run(['signal', 'note', '--to', task.id]);
  expect((await cli.run(['signal', 'note', '--to', 'wroker'])).stderr).toContain(
    'No daemon is called "wroker"',
  );
  expect(
    await cli.run(['signal', 'note', '--to', 'work', '--payload', '{"id": 1234567890123456789}']),
  ).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('payload.id: The number 1234567890123456789'),
  });
  expect(await cli.run(['signal', 'note', '--to', 'work', '--payload', '{n'])).toMatchObject(
    refusal('not JSON'),
  );

  expect(await box.list('/signals')).toMatchObject([
    { to: { daemonName: 'worker' }, payload: { message: 'Hello' }, staleAfterMs: 120_000 },
    { to: { daemonId: daemon.id }, payload: { n: 1 } },
    { to: { queue: 'work' } },
    { to: { taskId: task.id } },
    { to: { daemonName: 'wroker' } },
  ]);
});

test('a token is created with a sign-in link, listed without its secret, and revoked by name', async ({
  box,
  cli,
}) => {
  const { stdout } = await cli.run(['token', 'create', '--name', 'on-call', '--role', 'operator']);
  const [token] = /^sbx_\w+$/m.exec(stdout);
  expect(stdout).toContain('/sign-in/link');
  expect(await cli.run(['token', 'list'], { env: { SIGNALBOX_TOKEN: token } })).toMatchObject(
    refusal('role admin'),
  );

  const listed = (await cli.run(['token', 'list'])).stdout;
  expect(listed).toMatch(/on-call +operator/);
  expect(listed).not.toContain(token);

  await cli.run(['token', 'revoke', 'on-call']);
  expect((await box.as(token).send('GET', '/tasks')).status).toBe(401);
});

test('a long question is printed whole only once', async ({ box, cli }) => {
  const task = await box.task();
  const reason = `${'Before. '.repeat(30)}Which branch? ${'After. '.repeat(30)}`;
  await box.end(await box.claim(await box.daemon()), 'block', { reason });
  expect((await cli.run(['why', task.id])).stdout.match(/Which branch/g)).toHaveLength(1);
});
