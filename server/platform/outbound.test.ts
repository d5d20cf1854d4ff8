import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'vitest';
import { test as base } from '../testing/box';
import { startReceiver } from '../triage/alerts/testing/receiver';
import { readSettings } from './settings';

/** The proxy notes where each tunnel was to lead and refuses it, so nothing leaves this machine. */
const test = base.extend({
  async proxy({}, use) {
    const asked = [];
    const server = createServer().on('connect', ({ url }, socket) => {
      asked.push(url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use({ asked, address: `127.0.0.1:${server.address().port}` });
    server.close();
  },
  environment: ({ proxy }, use) =>
    use({
      HTTP_PROXY: proxy.address,
      SIGNALBOX_UPSTREAM_BIG_URL: 'https://model.invalid',
      SIGNALBOX_OIDC_ISSUER: 'https://id.invalid',
      SIGNALBOX_OIDC_CLIENT_ID: 'signalbox',
    }),
});

test('the gateway, alerts and sign-on go through the proxy, and loopback does not', async ({
  box,
  proxy,
}) => {
  await box.task();
  const { token } = await box.claim(await box.daemon());
  await fetch(`${box.url}/gateway/big/v1/models`, { headers: { authorization: `Bearer ${token}` } });
  await fetch(`${box.url}/sign-in/oidc`, { redirect: 'manual' });
  const sendTest = async (url) => box.post(`/alerts/${(await box.post('/alerts', { url })).id}/test`);
  await sendTest('https://hooks.invalid/signalbox');

  const receiver = await startReceiver();
  expect(await sendTest(receiver.url)).toMatchObject({ state: 'delivered' });
  receiver.close();
  expect(proxy.asked).toEqual(['model.invalid:443', 'id.invalid:443', 'hooks.invalid:443']);
});

test('a proxy that is no URL is refused by its name', () => {
  expect(() => readSettings({ https_proxy: 'ftp://proxy' })).toThrow(
    'https_proxy must be an http, https or socks5 URL.',
  );
});
