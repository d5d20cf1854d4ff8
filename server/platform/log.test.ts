import { expect } from 'vitest';
import { test } from '../../cli/testing/fixtures';
import { createBrowser } from '../admin/access/testing/browser';
import { startReceiver } from '../triage/alerts/testing/receiver';
import { createLog } from './log';
import { newSecret } from './secrets';
import { readSettings } from './settings';

test('a line holds no secret, wherever it is put, and none of what hangs on an error', () => {
  const settings = readSettings({
    SIGNALBOX_ADMIN_TOKEN: 'with"a\\quote',
    DATABASE_URL: 'postgresql://box:database-password@127.0.0.1/box',
    SIGNALBOX_OIDC_ISSUER: 'https://id.example.test',
    SIGNALBOX_OIDC_CLIENT_ID: 'signalbox',
    SIGNALBOX_OIDC_CLIENT_SECRET: 'client-secret',
  });
  const lines = [];
  const log = createLog('info', settings.secrets, { write: (line) => lines.push(JSON.parse(line)) });
  const err = Object.assign(new Error('Not with"a\\quote', { cause: new Error('nor client-secret') }), {
    code: 'E1',
    client: { key: 'unknown to us' },
  });
  log.error({ err, deep: [{ url: settings.databaseUrl }] }, `Saw ${newSecret()}`);

  expect(lines).toEqual([
    expect.objectContaining({
      level: 'error',
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      msg: 'Saw [masked]',
      deep: [{ url: 'postgresql://box:[masked]@127.0.0.1/box' }],
      err: {
        type: 'Error',
        code: 'E1',
        message: 'Not [masked]: nor [masked]',
        stack: expect.not.stringContaining('quote'),
      },
    }),
  ]);
});

test('a server at its most talkative logs JSON lines that say who did what, and no secret', async ({
  sandbox,
}) => {
  const server = await sandbox.serve({
    env: { SIGNALBOX_LOG_LEVEL: 'debug', SIGNALBOX_SWEEP_INTERVAL_MS: '200' },
  });
  const receiver = await startReceiver();
  receiver.script.push([500]);
  const alert = await server.post('/alerts', { url: receiver.url });
  const { token, signInUrl } = await server.post('/tokens', { name: 'ana', role: 'viewer' });
  const browser = createBrowser(server.url);
  await browser.openLink(signInUrl);
  await browser.request('/api/v1/tokens?token=in-the-query');
  await browser.signIn('a-mistyped-token');
  await server.send('GET', `/tasks/${token}`);
  await server.task();
  await server.run(await server.daemon(), 'block', { reason: 'Which ledger?' });
  await server.printed(/An alert failed/);
  const { stderr } = await server.kill();
  receiver.close();

  expect(stderr.split('\n').map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        level: 'info',
        method: 'POST',
        path: '/api/v1/tokens',
        status: 201,
        actor: 'admin',
      }),
      expect.objectContaining({
        level: 'info',
        method: 'GET',
        path: '/api/v1/tokens',
        status: 403,
        actor: 'ana',
      }),
      expect.objectContaining({ level: 'info', path: '/api/session', status: 401, address: '127.0.0.1' }),
      expect.objectContaining({ level: 'debug', path: '/api/v1/tasks/[masked]', status: 404 }),
      expect.objectContaining({
        level: 'warn',
        alertId: alert.id,
        error: 'It answered 500 Internal Server Error.',
      }),
    ]),
  );
  for (const secret of [
    'sbx_',
    server.token,
    alert.secret,
    'a-secret-path',
    'in-the-query',
    'a-mistyped-token',
  ])
    expect(stderr).not.toContain(secret);
});
