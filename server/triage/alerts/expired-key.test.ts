import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { createDatabase, serverUrl } from '../../testing/postgres';
import { test } from './testing/fixtures';
import { startReceiver } from './testing/receiver';

test('a key expires under 300 tasks: one alert names the error, and one says that it is over', async ({
  sandbox,
  receiver,
}) => {
  const publicUrl = 'https://signalbox.example.test';
  // A slow machine must not add findings of its own, so the sweep keeps a patient pace.
  const env = { SIGNALBOX_PUBLIC_URL: publicUrl, DATABASE_URL: serverUrl && (await createDatabase()) };
  const servers = await Promise.all((serverUrl ? [1, 2, 3] : [1]).map(() => sandbox.serve({ env })));
  const [server, other = server] = servers;

  const hung = await startReceiver();
  hung.script.push(...Array(9).fill(new Promise(() => {})));
  await server.post('/alerts', { url: hung.url });
  const { id, secret } = await server.post('/alerts', { url: receiver.url });
  const verified = () =>
    receiver.received.map(({ body, headers }) => new Webhook(secret).verify(body, headers));

  await server.tasks(300, { retryDelayMs: 60_000 });
  const daemon = await other.daemon();
  for (let claim; (claim = await other.claim(daemon));)
    await other.end(claim, 'fail', {
      error: `401 invalid API key (request req_${claim.attemptId.slice(-12)})`,
    });

  await expect.poll(verified, { timeout: 60_000 }).toHaveLength(1);
  const [finding, ...others] = await server.list('/findings');
  expect(others).toEqual([]);
  expect(verified()[0]).toMatchObject({
    type: 'finding.opened',
    data: {
      cause: 'queue_paused',
      severity: 'critical',
      taskCount: 300,
      summary: expect.stringContaining('401 invalid API key'),
      url: `${publicUrl}/?finding=${encodeURIComponent(finding.key)}`,
    },
  });

  async function work() {
    const { claims } = await other.poll(daemon, { maxTasks: 1000 });
    await other.post('/attempts/settle', {
      items: claims.map(({ attemptId }) => ({ attemptId, outcome: 'completed' })),
    });
    return claims.length;
  }
  const apply = (trial) =>
    server.post('/actions', {
      ...finding.remedies.find((remedy) => remedy.trial === trial).action,
      reason: 'A new key',
    });
  await apply(true);
  expect(await work()).toBe(3);
  await apply(false);
  expect(await work()).toBe(297);

  await expect.poll(verified, { timeout: 60_000 }).toHaveLength(2);
  await expect
    .poll(() => server.list(`/alerts/${id}/messages`))
    .toMatchObject(
      ['finding.cleared', 'finding.opened'].map((type) => ({ type, state: 'delivered', tries: 1 })),
    );
  for (const { exitCode } of await Promise.all(servers.map((each) => each.kill()))) expect(exitCode).toBe(0);
  hung.close();
  expect(verified()).toMatchObject([
    { type: 'finding.opened' },
    { type: 'finding.cleared', data: { key: finding.key } },
  ]);
}, 240_000);
