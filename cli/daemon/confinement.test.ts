import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { fileIn, resultOf, sh, work } from '../testing/commands';
import { test } from '../testing/fixtures';
import { canConfine, root } from '../testing/processes';

const signalbox = `"${process.execPath}" "${join(root, 'bin/signalbox.js')}"`;

const forbid = 'for kind in user pid; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done; exec "$@"';
const withoutNamespaces = canConfine
  ? ['unshare', '--user', '--map-root-user', 'sh', '-c', forbid, 'sh']
  : [];
const asOrdinaryUser = ['unshare', '--user', '--map-user=1234', '--map-group=1234'];

/** Tries each way to the server's secrets, and prints whatever it finds. */
const snoop = (dataDir) =>
  sh(`exec 2>&1
    umount ${dataDir}; unshare --user --map-root-user --mount umount ${dataDir}
    echo "files: $(ls -A ${dataDir}; ls -A /proc/[0-9]*/root${dataDir}/url 2>/dev/null)"
    echo "environments: $(cat /proc/[0-9]*/environ 2>/dev/null | grep -ac 'ADMIN_TOKE[N]=')"
    echo "attempts: $(ls "\${SIGNALBOX_ATTEMPT_FILE%/*/*}" | wc -l)"
    env -u SIGNALBOX_TOKEN ${signalbox} token list
    env -u SIGNALBOX_TOKEN -u SIGNALBOX_ATTEMPT_ID ${signalbox} token list
    echo "user: $(id -u)"`);

describe.runIf(canConfine)('a confined command', () => {
  test.for([
    ['this user', [], process.getuid()],
    ['an ordinary user', asOrdinaryUser, 1234],
  ])('of %s finds no admin token, and no token of another attempt', async ([, within, uid], { sandbox }) => {
    const dataDir = join(sandbox.home, 'elsewhere');
    const server = await sandbox.serve({ env: { SIGNALBOX_DATA_DIR: dataDir } });
    await server.cli.daemon(['--queue', 'other'], sh('echo > begun; sleep 600'), { within });
    await server.task({ queue: 'other' });
    await expect.poll(() => fileIn(sandbox, 'begun')).toBe('\n');

    // Nothing here names the data folder: the daemon has to learn of it from the server.
    await server.cli.daemon(work, snoop(dataDir), { within, env: { SIGNALBOX_ADMIN_TOKEN: server.token } });
    const { output } = await resultOf(server, await server.task());
    expect(output).toContain('files: \nenvironments: 0\nattempts: 1\n');
    expect(output).toMatch(/must use its own SIGNALBOX_TOKEN.*\n.*No token for/);
    expect(output).toContain(`user: ${uid}\n`);
  });

  test('does not see the data folder that the server has moved to', async ({ box, cli, sandbox }) => {
    await cli.daemon(work, sh('cat moved/admin-token || echo hidden'));
    const dataDir = join(sandbox.home, 'moved');
    mkdirSync(dataDir);
    writeFileSync(join(dataDir, 'admin-token'), 'a new token');
    box.services.settings.dataDir = dataDir;
    expect(await resultOf(box, await box.task())).toEqual({ output: 'hidden\n' });
  });

  test('has a process id that no other running command has', async ({ box, cli }) => {
    await cli.daemon(
      [...work, '--concurrency', '2'],
      sh('echo $$ >> ids; until [ $(wc -l < ids) = 2 ]; do sleep 0.02; done; echo $$'),
    );
    const results = await Promise.all((await box.tasks(2)).map((task) => resultOf(box, task)));
    expect(results[0]).not.toEqual(results[1]);
  });
});

test("a daemon beside the server gets a daemon's token by itself", async ({ sandbox }) => {
  const server = await sandbox.serve();
  sandbox.start(['daemon', ...work, '--', 'echo', 'done']);
  await resultOf(server, await server.task());

  const local = server.as(fileIn(sandbox, '.signalbox/daemon-token').trim());
  const [daemon] = await server.list('/daemons');
  expect(await local.get(`/daemons/${daemon.id}`)).toMatchObject({ id: daemon.id });
  await expect(local.get('/tokens')).rejects.toMatchObject({ code: 'forbidden' });

  const inside = await sandbox.start(['daemon', ...work, '--cwd', '.signalbox', '--', 'cat'], { within: [] })
    .exited;
  expect(inside.stderr).toMatch(canConfine ? /cannot run inside the data folder/ : /cannot be confined/);

  const { exitCode, stderr } = await sandbox.run(['daemon', ...work, '--', 'cat'], {
    within: withoutNamespaces,
  });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(
    /^signalbox: Commands cannot be confined here .*data folder .*\.signalbox.*--unconfined\.$/,
  );
  expect(await server.list('/daemons')).toHaveLength(1);
});

describe('where namespaces are forbidden', () => {
  const within = withoutNamespaces;

  test("a daemon with an admin's token starts only with --unconfined", async ({ box, cli }) => {
    const { exitCode, stderr } = await cli.run(['daemon', ...work, '--', 'cat'], { within });
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringMatching(/could read the admin token.*--unconfined/),
    ]);
    await cli.daemon([...work, '--unconfined'], ['echo', 'ran'], { within });
    expect(await resultOf(box, await box.task())).toEqual({ output: 'ran\n' });
  });

  test("one with only a daemon's token starts, and says so", async ({ box, sandbox }) => {
    const { token } = await box.post('/tokens', { name: 'fleet', role: 'daemon' });
    const daemon = await sandbox.against(box.url, token).daemon(work, ['echo', 'ran'], { within });
    expect(await resultOf(box, await box.task())).toEqual({ output: 'ran\n' });
    expect(daemon.output()).toContain('Commands cannot be confined here');
  });
});

test('a folder for attempts that others can enter is refused', async ({ cli, sandbox }) => {
  mkdirSync(join(sandbox.home, `signalbox-attempts-${process.getuid()}`), { mode: 0o755 });
  const { exitCode, stderr } = await cli.run(['daemon', ...work, '--', 'cat'], { within: [] });
  expect([exitCode, stderr]).toEqual([
    1,
    expect.stringMatching(/^signalbox: .*not this user's own private folder.*$/),
  ]);
});
