import { expect } from 'vitest';
import { test } from '../../testing/box';
import { createBrowser } from './testing/browser';

test('a token works until it is revoked, and is stored only as a hash', async ({ box }) => {
  const { id, token } = await box.post('/tokens', { name: 'ana', role: 'admin' }, { 'idempotency-key': 'k' });
  expect((await box.as(token).list('/tokens')).map(({ name }) => name)).toContain('ana');

  const stored = [
    await box.db.token.findMany(),
    (await box.db.savedAnswer.findMany()).map(({ answer }) => Buffer.from(answer).toString()),
  ];
  expect(JSON.stringify(stored)).not.toContain(token);

  await box.post(`/tokens/${id}/revoke`);
  await expect(box.as(token).get('/tokens')).rejects.toMatchObject({ status: 401, code: 'unauthenticated' });
});

test('a sign-in link opens one session, once', async ({ box }) => {
  const { signInUrl } = await box.post('/tokens', { name: 'ana', role: 'admin' });
  const first = await createBrowser(box.url).openLink(signInUrl);
  const cookie = first.headers.get('set-cookie');
  expect(cookie).toMatch(/HttpOnly.*SameSite=Lax/);

  const session = { cookie: cookie.split(';')[0] };
  expect((await box.as().send('GET', '/tokens', undefined, session)).status).toBe(200);
  const second = await createBrowser(box.url).openLink(signInUrl);
  expect(second.headers.get('set-cookie')).toBeNull();
  expect(await second.json()).toMatchObject({
    status: 401,
    detail: expect.stringContaining('has been used'),
  });
});

test('a preview of a sign-in link gets no session, and leaves the link for its person', async ({ box }) => {
  const { signInUrl } = await box.post('/tokens', { name: 'ana', role: 'viewer' });
  for (const method of ['HEAD', 'GET', 'GET']) {
    const { status, headers } = await fetch(signInUrl, { method, redirect: 'manual' });
    expect([status, headers.get('set-cookie')]).toEqual([302, null]);
  }

  const browser = createBrowser(box.url);
  await browser.openLink(signInUrl);
  expect(await browser.me()).toMatchObject({ role: 'viewer' });
});

test('a cookie does not write from another origin', async ({ box }) => {
  const { signInUrl } = await box.post('/tokens', { name: 'ana', role: 'admin' });
  const cookie = (await createBrowser(box.url).openLink(signInUrl)).headers.get('set-cookie').split(';')[0];
  const create = (origin) =>
    box.as().send('POST', '/tokens', { name: 'b', role: 'viewer' }, { cookie, ...(origin && { origin }) });

  expect((await create(box.url)).status).toBe(201);
  expect((await create('http://127.0.0.1:1')).status).toBe(403);
  expect((await create()).status).toBe(403);
});

test('the console reaches the same verbs through tRPC', async ({ box }) => {
  const response = await fetch(`${box.url}/api/trpc/tokens.create`, {
    method: 'POST',
    headers: { authorization: `Bearer ${box.adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'ana', role: 'viewer' }),
  });
  expect((await response.json()).result.data).toMatchObject({ name: 'ana', role: 'viewer' });
  expect((await box.as().get('/openapi.json')).paths['/api/v1/tokens'].post.summary).toBe('Create a token');
});
