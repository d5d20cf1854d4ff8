import { startReceiver } from '../server/triage/alerts/testing/receiver';
import { expect, expectAccessible, expectNoSidewaysScroll, signIn, test as base, visit } from './fixtures';

const test = base.extend({
  async receiver({}, use) {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.close();
  },
  /** A copy of a server that had a destination for alerts. */
  async server({ server: original, sandbox, receiver }, use) {
    await original.post('/alerts', { url: receiver.url });
    await original.cli.run(['backup', 'night.gz']);
    await original.kill();
    await sandbox.run(['restore', 'night.gz', '--data-dir', 'copy']);
    await use(
      await sandbox.serve({ args: ['--data-dir', 'copy'], env: { SIGNALBOX_SWEEP_INTERVAL_MS: '500' } }),
    );
  },
});

// It starts two servers, with a restore between them.
test.slow();
test.use({ ownServer: true });

test('Triage says that a restored copy is silent, until an admin resumes its alerts', async ({
  page,
  server,
  receiver,
}) => {
  const notice = page.getByRole('region', { name: 'Alerts are paused' });
  const resume = notice.getByRole('button', { name: 'Resume alerts' });
  await signIn(page, server, (await server.post('/tokens', { name: 'on-call', role: 'operator' })).token);
  await visit(page, '/');
  await expect(resume).toBeDisabled();

  await server.task({ title: 'Import the ledger' });
  await server.run(await server.daemon(), 'block', { reason: 'Which ledger?' });
  await signIn(page, server, server.token);
  await visit(page, '/');
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('Which ledger?');
  await expect(notice).toContainText('this is a restored copy');
  await expectAccessible(page);
  await page.setViewportSize({ width: 390, height: 844 });
  await expectNoSidewaysScroll(page);
  expect(receiver.received).toEqual([]);

  await resume.click();
  await expect(page.getByRole('dialog')).toContainText('Findings will be sent to 1 destination.');
  await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click();
  await expect(notice).toBeHidden();
  await expect.poll(() => receiver.types()).toContain('finding.opened');
});
