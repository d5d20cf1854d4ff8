import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  confirm,
  expect,
  expectAccessible,
  expectNoSidewaysScroll,
  phone,
  test,
  toasts,
  visit,
} from './fixtures';

test.describe('on a phone', () => {
  test.use(phone);

  test('a real daemon is poked, drained, relieved of its work and resumed', async ({
    page,
    server,
    sandbox,
  }) => {
    const untilTold = "setInterval(() => fs.existsSync('finish') && process.exit(), 20)";
    const porter = await server.cli.daemon(
      ['--queue', 'work', '--name', 'porter'],
      [process.execPath, '-e', untilTold],
    );
    await server.task({ title: 'Carry the piano' });
    await visit(page, '/daemons');
    await expect(page.getByRole('row', { name: 'porter' })).toContainText('Carry the piano');
    await expectNoSidewaysScroll(page);
    await page.getByRole('link', { name: 'porter' }).tap();

    await page.getByRole('button', { name: 'Poke' }).tap();
    await expect.poll(porter.output).toContain('Poked by admin');
    await expect(toasts(page)).toContainText('It answered: Running "Carry the piano" for');
    await expect(page.getByRole('table', { name: 'Lately acknowledged' })).toContainText('poke');

    await page.getByRole('button', { name: 'Drain' }).tap();
    await confirm(page, 'A new kernel');
    const pinned = await server.task({ title: 'Carry the stool', daemonName: 'porter' });
    await expect(page.getByRole('note')).toContainText(/waits for 1 attempt.*A new kernel/);
    await expect(page.getByRole('region', { name: 'The drain waits for' })).toContainText('Carry the piano');
    await expect.poll(porter.output).toMatch(/drain/i);
    await expectNoSidewaysScroll(page);
    await expectAccessible(page);
    writeFileSync(join(sandbox.home, 'finish'), '');
    await expect(page.getByRole('note')).toContainText('safe to stop');
    expect(await server.read(pinned)).toMatchObject({ state: 'ready', attemptCount: 0 });

    await server.cli.daemon(['--queue', 'work', '--name', 'mover'], ['echo', 'Moved']);
    await page.getByRole('button', { name: 'Re-target work' }).tap();
    await page.getByRole('option', { name: 'Daemon mover' }).tap();
    await confirm(page, 'It cannot wait');
    await expect.poll(async () => (await server.read(pinned)).result?.output).toContain('Moved');

    const next = await server.task({ daemonName: 'porter' });
    await page.getByRole('button', { name: 'Resume' }).tap();
    await confirm(page, 'It is back');
    await expect.poll(async () => (await server.read(next)).state).toBe('done');
  });
});

test('the lineage tells spawning from succession, folds a long run, and says why each ended', async ({
  page,
  server,
}) => {
  await visit(page, '/daemons?tab=lineage');
  await expect(page.getByText('No daemon has connected yet')).toBeVisible();
  const boss = await server.daemon('boss');
  for (let count = 0; count < 11; count += 1) {
    const worker = await server.daemon('worker', { parentId: boss.id });
    if (count === 8)
      await server.act('drain', { daemonIds: [worker.id], restart: true, reason: 'Version 2' });
    if (count < 9) await server.post(`/daemons/${worker.id}/stop`);
  }

  const graph = page.getByRole('figure', { name: 'Lineage' }).locator('.react-flow__viewport');
  await expect(graph.getByRole('link')).toHaveText([
    /boss/,
    /#1$/,
    /worker/,
    /#1$/,
    '8 more',
    /#10$/,
    /#11$/,
  ]);
  await expect(graph.locator('[data-arrows=succession] > path')).toHaveCount(3);
  await expect(graph.locator('[data-arrows=spawn][stroke-dasharray] > path')).toHaveCount(1);
  await expectAccessible(page);

  await graph.getByRole('link', { name: '8 more' }).click();
  const rows = page.getByRole('table', { name: 'Generations' }).locator('tbody tr');
  await expect(rows).toHaveCount(11);
  await expect(rows).toContainText([
    /#11.*Active/,
    /#10.*#11 took over/,
    /#9.*Drained for a restart: Version 2/,
    /#8.*said goodbye/,
  ]);
});

test.describe('with a short daemon timeout', () => {
  test.use({ environment: { SIGNALBOX_DAEMON_TIMEOUT_MS: '1000' } });

  test('killed daemons show as lost, with their own work, their drain and their sub-agents', async ({
    page,
    server,
  }) => {
    await server.task({ title: 'Old work' });
    await server.task({ title: 'New work' });
    const killed = await server.daemon('lead');
    await server.claim(killed);
    for (let count = 0; count < 6; count += 1) {
      const reader = await server.daemon(`reader-${count}`, { parentId: killed.id, queues: [] });
      await server.post(`/daemons/${reader.id}/stop`);
    }
    const successor = await server.daemon('lead');
    await server.claim(successor);
    await server.act('drain', { daemonIds: [successor.id], reason: 'A new kernel' });

    await visit(page, `/daemons/${killed.id}`);
    await expect(page.getByRole('note')).toContainText('It went silent, and #2 took over');
    await expect(page.getByRole('table', { name: 'Holds' }).locator('tbody tr')).toHaveText([/Old work/]);
    await page.getByRole('link', { name: 'Go to the newest generation' }).click();
    await expect(page.getByRole('note')).toContainText(
      /silent.*A new kernel.*next generation starts drained/,
    );

    const graph = page.getByRole('figure', { name: 'Lineage' });
    await expect(graph).toContainText('2 of 2 lost');
    const spawner = await graph.getByRole('link', { name: 'lead #1' }).boundingBox();
    const arrowLeft = await graph
      .locator('.react-flow__viewport [data-arrows=spawn] > path')
      .evaluate((path) => path.getBoundingClientRect().left);
    expect(Math.abs(arrowLeft - spawner.x - spawner.width / 2)).toBeLessThan(4);
    await graph.getByRole('button', { name: '6 finished sub-agents' }).click();
    await page.getByRole('dialog').getByRole('link', { name: 'reader-3' }).click();
    await expect(page.getByRole('heading', { name: 'reader-3 #1' })).toBeVisible();
  });
});
