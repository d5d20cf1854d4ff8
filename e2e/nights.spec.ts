import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { confirm, expect, expectAccessible, expectNoSidewaysScroll, phone, test, visit } from './fixtures';

const findingsOf = (page) => page.getByRole('list', { name: 'Findings' }).locator('> li');

test('an expired key under 300 tasks is one finding, fixed in two clicks with a trial on three', async ({
  page,
  server,
  sandbox,
}) => {
  const keyFile = join(sandbox.home, 'key');
  await server.tasks(300);
  await server.cli.daemon(
    ['--queue', 'work', '--concurrency', '4'],
    ['sh', '-c', 'test -f "$0" || { echo "401 invalid API key" >&2; exit 1; }', keyFile],
  );
  const count = async (state) => (await server.list(`/tasks?state=${state}&limit=500`)).length;

  await visit(page, '/');
  const findings = findingsOf(page);
  await expect(findings).toHaveText([/Queue "work" paused itself.*401 invalid API key.*300 tasks/s]);
  await expect(page.getByRole('table', { name: 'Queues' })).toContainText('Paused');
  await expect(page.getByRole('link', { name: 'Triage 1 findings' })).toBeVisible();
  await expectAccessible(page);

  writeFileSync(keyFile, 'a new key');
  await findings.getByRole('button', { name: 'Try 3 first' }).click();
  await confirm(page, 'Rotated the key');
  await expect(findings).toHaveText([/297 tasks.*Of 3 tasks tried .*, 3 finished/s]);
  expect(await count('done')).toBe(3);

  await findings.getByRole('button', { name: 'Resume the queue' }).click();
  await confirm(page, 'The three went through');
  await expect(page.getByText('Nothing is stuck')).toBeVisible();
  expect(await count('blocked')).toBe(0);
  await expect.poll(() => count('done'), { timeout: 120_000 }).toBe(300);
});

test.describe('on a phone', () => {
  test.use({ ...phone, environment: { SIGNALBOX_DAEMON_TIMEOUT_MS: '4000' } });

  test('a dead host with four daemons is one finding, and one tap moves their tasks and signals', async ({
    page,
    server,
  }) => {
    const names = ['a', 'b', 'c', 'd'].map((letter) => `indexer-${letter}`);
    const [tasks, signals] = [[], []];
    for (const daemonName of names) {
      await server.daemon(daemonName, { host: 'build-4' });
      tasks.push(await server.task({ title: `Index for ${daemonName}`, daemonName }));
      signals.push(await server.signal({ daemonName }, { kind: 'reindex' }));
    }
    await server.cli.daemon(['--queue', 'work', '--name', 'spare'], ['cat']);

    await visit(page, '/');
    const findings = findingsOf(page);
    await expect(findings).toHaveText([
      /4 daemons on build-4 are lost and hold 4 pinned tasks and 4 signals/,
    ]);
    await expectNoSidewaysScroll(page);

    await findings.getByRole('button', { name: 'Re-target to spare' }).tap();
    await confirm(page, 'build-4 is down');
    await expect(page.getByText('Nothing is stuck')).toBeVisible();
    await expect
      .poll(() => Promise.all(tasks.map(server.read)))
      .toMatchObject(tasks.map(() => ({ state: 'done', daemonName: 'spare' })));
    expect(await Promise.all(signals.map(server.read))).toMatchObject(
      signals.map(({ createdAt }) => ({ to: { daemonName: 'spare' }, createdAt })),
    );
    expect(await server.list('/actions')).toHaveLength(1);
  });
});
