import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { test } from '../../../cli/testing/fixtures';
import { createServices } from '../../main';
import { startAgent } from '../../provenance/gateway/testing/agent';
import { test as withUpstream } from '../../provenance/gateway/testing/fixtures';
import { createClient } from '../../testing/client';
import { createDatabase, serverUrl } from '../../testing/postgres';
import { authenticate } from './authenticate';
import { createBrowser } from './testing/browser';

async function signedIn(box, name = 'ana', role = 'viewer') {
  const { id, token } = await box.post('/tokens', { name, role });
  const browser = createBrowser(box.url);
  await browser.signIn(token);
  return { ...browser, tokenId: id };
}

/** The console's stream of changes, once it has begun. */
async function openStream(browser) {
  const response = await browser.request('/api/trpc/changes');
  expect(response.headers.get('content-type')).toContain('text/event-stream');
  const stream = { open: true };
  const end = () => (stream.open = false);
  response.text().then(end, end);
  return stream;
}

/** A long poll, once the server has looked for work on its behalf. Resolves with its `answer` to come. */
async function longPoll(admin, client) {
  const daemon = await client.post('/daemons', { name: `worker-${Math.random()}`, queues: ['work'] });
  const answer = client.send('POST', `/daemons/${daemon.id}/poll`, { waitMs: 30_000 });
  await expect.poll(async () => (await admin.read(daemon)).lastSeenAt).not.toBe(daemon.lastSeenAt);
  return { answer };
}

test('sessions are listed without their secrets, and revoking one ends its stream and no other', async ({
  box,
}) => {
  const [ana, bo] = [await signedIn(box), await signedIn(box, 'bo', 'admin')];
  const [anas, bos] = [await openStream(ana), await openStream(bo)];
  const { items } = await (await bo.request('/api/v1/sessions')).json();
  expect(items).toMatchObject([
    { name: 'bo', role: 'admin', current: true, address: '127.0.0.1', userAgent: 'node' },
    { name: 'ana', role: 'viewer', current: false, tokenId: ana.tokenId },
  ]);
  expect(JSON.stringify(items)).not.toMatch(/[0-9a-f]{48}/);
  expect(JSON.stringify(await box.db.session.findMany())).not.toContain('sbx_');

  await box.post(`/sessions/${items[1].id}/revoke`);
  await expect.poll(() => anas.open).toBe(false);
  expect(await ana.me()).toBeNull();
  expect(await box.list('/sessions')).toMatchObject([{ name: 'bo' }]);
  expect(bos.open).toBe(true);
});

test.for([
  ['its token is revoked', (box, browser) => box.post(`/tokens/${browser.tokenId}/revoke`)],
  ['it signs out', (_box, browser) => browser.request('/api/session', { method: 'DELETE' })],
  ['it expires', (box) => box.advance(30 * 86_400_000)],
])("a session's stream ends when %s", async ([, end], { box }) => {
  const browser = await signedIn(box);
  const [stream, headers] = [await openStream(browser), browser.headers()];
  await end(box, browser);
  await expect.poll(() => stream.open).toBe(false);
  expect((await box.as().send('GET', '/tasks', undefined, headers)).status).toBe(401);
  expect(await box.list('/sessions')).toEqual([]);
});

test("revoking a daemon's token ends its long poll, and the tokens of its attempts", async ({ box }) => {
  const { id, token } = await box.post('/tokens', { name: 'fleet', role: 'daemon' });
  await box.task();
  const claim = await box.as(token).claim(await box.as(token).daemon());
  const revoked = await longPoll(box, box.as(token));
  const other = await longPoll(box, await box.role('daemon'));

  await box.post(`/tokens/${id}/revoke`);
  expect(await revoked.answer).toMatchObject({ status: 401, body: { code: 'unauthenticated' } });
  await expect(box.as(claim.token).end(claim, 'complete')).rejects.toMatchObject({ status: 401 });
  const task = await box.task();
  expect((await other.answer).body.claims).toMatchObject([{ task: { id: task.id } }]);
});

withUpstream("revoking a daemon's token cuts a model's stream to its attempt", async ({ box, upstream }) => {
  const { id, token } = await box.post('/tokens', { name: 'fleet', role: 'daemon' });
  const agent = await startAgent({ ...box.as(token), url: box.url });
  upstream.plan((call) => call.stream());
  const body = (await agent.open({}, { stream: true })).text().catch(() => 'cut');

  await box.post(`/tokens/${id}/revoke`);
  expect(await body).toBe('cut');
  upstream.close();
});

test("revoking an admin's token cuts the backup that it is downloading", async ({ box }) => {
  // More than the sockets hold, so that the download waits for its reader.
  for (let count = 0; count < 30; count++)
    await box.task({ payload: randomBytes(750_000).toString('base64') });
  const browser = await signedIn(box, 'ana', 'admin');
  const [stream, download] = [await openStream(browser), await browser.request('/api/v1/backup')];
  await box.post(`/tokens/${browser.tokenId}/revoke`);
  await expect.poll(() => stream.open).toBe(false);
  await expect(download.arrayBuffer()).rejects.toThrow('terminated');
});

test("a revoked token's unused link opens nothing", async ({ box }) => {
  const { id, signInUrl } = await box.post('/tokens', { name: 'ana', role: 'admin' });
  await box.post(`/tokens/${id}/revoke`);
  expect((await createBrowser(box.url).openLink(signInUrl)).status).toBe(401);
});

test('replacing the start-up admin token ends its sessions, and no others', async ({ box }) => {
  const [admin, ana] = [createBrowser(box.url), await signedIn(box)];
  await admin.signIn(box.adminToken);
  const replaced = await createServices(
    { ...box.services.settings, adminToken: 'a-new-one' },
    { client: box.db },
    box.services.log,
  );
  const as = (services, { headers }) =>
    authenticate(services, { kind: 'session', secret: headers().cookie.split('=')[1] });

  expect(await as(box.services, admin)).toMatchObject({ role: 'admin' });
  await expect(as(replaced, admin)).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await as(replaced, ana)).toMatchObject({ actor: 'ana' });
});

test.runIf(serverUrl)('a revocation at one server ends streams and polls at another', async ({ sandbox }) => {
  const env = { DATABASE_URL: await createDatabase() };
  const [here, there] = await Promise.all([sandbox.serve({ env }), sandbox.serve({ env })]);
  const browser = await signedIn(there);
  const stream = await openStream(browser);
  const { id, token } = await here.post('/tokens', { name: 'fleet', role: 'daemon' });
  const { answer } = await longPoll(
    here,
    createClient(() => there.url, token),
  );

  for (const tokenId of [id, browser.tokenId]) await here.post(`/tokens/${tokenId}/revoke`);
  expect((await answer).status).toBe(401);
  await expect.poll(() => stream.open).toBe(false);
});
