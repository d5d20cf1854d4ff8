import { startAgent } from '../server/provenance/gateway/testing/agent';
import { startUpstream } from '../server/provenance/gateway/testing/upstream';
import { test as base, expect, expectAccessible, visit } from './fixtures';

const test = base.extend({
  async environment({}, use) {
    const upstream = await startUpstream();
    await use({ SIGNALBOX_UPSTREAM_MOCK_URL: upstream.url });
    upstream.close();
  },
});

test("a brief's token totals follow its model calls, and lead to them", async ({ page, server }) => {
  const tasks = [{ title: 'Say hello', queue: 'work', leaseMs: 600_000 }];
  const brief = await server.post('/briefs', { title: 'Greet', body: 'Be kind.', tasks });
  const agent = await startAgent(server, brief.tasks[0]);
  await visit(page, `/briefs/${brief.id}`);
  const usage = page.getByRole('region', { name: 'Model use' });
  await expect(page.getByRole('region', { name: 'Details' })).toBeVisible();
  await expect(usage).toBeHidden();

  await agent.ask({ 'idempotency-key': 'a' });
  await agent.ask({ 'idempotency-key': 'a' });
  await expect(usage.locator('dd')).toHaveText([
    /^unknown.*no price for 1 call/,
    '11',
    '7',
    '2 in the trace',
    '1 retry, not billed again',
  ]);
  await expectAccessible(page);

  await usage.getByRole('link').click();
  await page.getByText('chat mock-1 (replayed)').click();
  await expect(page.getByText('Replayed: a retry')).toBeVisible();
  await expect(page.getByText('Answer number 1')).toBeVisible();
});
