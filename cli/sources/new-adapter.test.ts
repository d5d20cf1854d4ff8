import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { createSandbox, root } from '../testing/processes';

/** It has to lie in the checkout, to find the libraries. */
async function buildWithTracker() {
  const outfile = join(root, 'test-results/with-tracker.js');
  const entryPoints = [join(root, 'cli/sources/testing/with-tracker.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  return outfile;
}

async function startTracker() {
  const state = { name: 'shop', agents: ['clerk'], tickets: [{ name: 'T-1', question: 'Which colour?' }] };
  const calls = [];
  const server = createServer(({ method, url }, response) => {
    if (method === 'GET') return response.end(JSON.stringify(state));
    calls.push(url);
    if (url === '/T-1/unblock') state.tickets[0].question = null;
    response.end(JSON.stringify({ outcome: 'applied', detail: 'Done.' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, calls, close };
}

test('a system at a URL needs only its adapter and an entry in the registry', async ({ onTestFinished }) => {
  const [sandbox, tracker] = [createSandbox(await buildWithTracker()), await startTracker()];
  onTestFinished(() => sandbox.close().then(tracker.close));

  const [doctor, server] = await Promise.all([sandbox.run(['doctor', tracker.url]), sandbox.serve()]);
  expect(doctor).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Which colour?') });
  expect((await server.cli.run(['attach', 'tracker', tracker.url])).stdout).toContain('Following shop');

  const [{ remedies }] = await server.list('/findings');
  const unblock = { ...remedies[0].action, reason: 'Green' };
  const preview = await server.post('/actions', { ...unblock, dryRun: true });
  expect(preview.results).toMatchObject([{ outcome: 'applied', detail: 'Calls POST /T-1/unblock.' }]);
  expect(tracker.calls).toEqual([]);
  expect((await server.post('/actions', unblock)).summary).toBe('Released 1 task.');
  expect(await server.list('/findings')).toEqual([]);

  const [source] = await server.list('/sources');
  const [daemon] = await server.list(`/daemons?sourceId=${source.id}`);
  await server.act('drain', { daemonIds: [daemon.id] });
  expect(tracker.calls).toEqual(['/T-1/unblock', '/clerk/drain']);
  expect(await server.list('/actions')).toMatchObject([{ type: 'drain' }, { type: 'unblock' }]);

  tracker.close();
  await expect
    .poll(() => server.list('/findings'))
    .toMatchObject([{ summary: `shop cannot be read: Nothing answers at ${tracker.url}.` }]);
});
