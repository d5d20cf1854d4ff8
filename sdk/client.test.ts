import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { findConnection } from './connection';
import { test } from './testing/fixtures';

test('a request whose answers are lost takes effect once', async ({ box, client, network }) => {
  const faults = ['lose', 'refuse', 'lose'];
  network.fault = () => faults.shift();
  const task = await client.with({ url: network.url }).tasks.create({ title: 'Once', queue: 'work' });

  expect(network.paths).toHaveLength(4);
  expect(await box.list('/tasks')).toMatchObject([{ id: task.id }]);
});

test('a refusal is typed, names the field, and is not repeated', async ({ client, network }) => {
  await expect(
    client.with({ url: network.url }).tasks.create({ title: 'A', queue: ' ' }),
  ).rejects.toMatchObject({
    name: 'SignalboxError',
    code: 'invalid',
    status: 422,
    errors: [{ field: 'queue' }],
  });
  expect(network.paths).toHaveLength(1);
});

test.for([NaN, Infinity, -Infinity, 1n])(
  '%s is refused by its field, and is not sent as null',
  async (id, { client, network }) => {
    await expect(
      client
        .with({ url: network.url })
        .tasks.create({ title: 'A', queue: 'work', payload: { rows: [{}, { id }] } }),
    ).rejects.toMatchObject({
      name: 'SignalboxError',
      code: 'invalid',
      errors: [{ field: 'payload.rows[1].id' }],
    });
    expect(network.paths).toEqual([]);
  },
);

test('a server that does not answer is unreachable', async ({ client, network }) => {
  network.fault = () => 'hang';
  const impatient = client.with({ url: network.url, timeoutMs: 50, retryForMs: 0 });
  await expect(impatient.tasks.list()).rejects.toMatchObject({ code: 'unreachable', status: undefined });
});

test('a listing is one page when awaited, and every page in a loop', async ({ box, client }) => {
  const tasks = await box.tasks(7);
  expect((await client.tasks.list({ limit: 3 })).items).toHaveLength(3);
  const ids = [];
  for await (const { id } of client.tasks.list({ limit: 3 })) ids.push(id);
  expect(ids).toEqual(tasks.map(({ id }) => id));
});

test('an id cannot name another route', async ({ client }) => {
  await expect(client.tasks.get('../tokens')).rejects.toMatchObject({ code: 'not_found' });
});

test("the data folder's token goes only to a server on this machine", ({ onTestFinished }) => {
  const dataDir = mkdtempSync(join(tmpdir(), 'signalbox-test-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(dataDir, { recursive: true });
  });
  writeFileSync(join(dataDir, 'url'), 'http://127.0.0.1:4801\n');
  writeFileSync(join(dataDir, 'admin-token'), 'local\n');
  vi.stubEnv('SIGNALBOX_DATA_DIR', dataDir);
  for (const name of ['URL', 'TOKEN', 'ADMIN_TOKEN']) vi.stubEnv(`SIGNALBOX_${name}`, '');

  expect(findConnection({})).toEqual({ url: 'http://127.0.0.1:4801', token: 'local' });
  expect(findConnection({ url: 'http://localhost:9/api/v1/' })).toEqual({
    url: 'http://localhost:9',
    token: 'local',
  });
  expect(() => findConnection({ url: 'https://signalbox.example' })).toThrow('Set SIGNALBOX_TOKEN');
  expect(() => findConnection({ url: 'localhost:4700' })).toThrow('http or https');
});
