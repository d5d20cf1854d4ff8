import { once } from 'node:events';
import { mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createScratch } from './scratch';

test('an attempt gets its folder although fifty other daemons remove the empty parent', async () => {
  const home = mkdtempSync(join(tmpdir(), 'signalbox-test-'));
  vi.stubEnv('TMPDIR', home);
  const first = createScratch();
  rmdirSync(first);
  const removals = new Int32Array(new SharedArrayBuffer(4));
  const others = new Worker(
    `const { parent, removals } = require('node:worker_threads').workerData;
    while (removals[0] < 50) try { require('node:fs').rmdirSync(parent); Atomics.add(removals, 0, 1); } catch {}`,
    { eval: true, execArgv: [], workerData: { parent: dirname(first), removals } },
  );
  onTestFinished(async () => {
    await others.terminate();
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  await once(others, 'online');

  expect(() => {
    while (Atomics.load(removals, 0) < 50) rmdirSync(createScratch());
  }).not.toThrow();
});
