// Commands for a daemon to run.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const work = ['--queue', 'work'];
export const sh = (script) => ['sh', '-c', script];
export const node = (script) => [process.execPath, '-e', script];

/** A zombie has ended too: a container may have nobody to reap it. */
export const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString().trim());

/** Ignores SIGTERM, as its child does, and notes both pids. */
export const stubborn = sh(`trap '' TERM; sleep 600 & echo $$ $! > pids.new; mv pids.new pids; wait`);
export async function pidsOfStubborn({ home }) {
  await expect.poll(() => existsSync(join(home, 'pids'))).toBe(true);
  const pids = readFileSync(join(home, 'pids'), 'utf8').trim().split(' ');
  expect(pids.map(isRunning)).toEqual([true, true]);
  return pids;
}
