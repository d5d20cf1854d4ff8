// Commands for a daemon to run, and what becomes of them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const work = ['--queue', 'work'];
export const sh = (script) => ['sh', '-c', script];
export const node = (script) => [process.execPath, '-e', script];

function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** `R` or `S` while it runs and `T` while it is suspended. A zombie has ended: a container may have nobody to reap it. */
export const stateOf = (pid) => /\) ([^Z]) [^)]*$/.exec(read(`/proc/${pid}/stat`))?.[1];
export const isRunning = (pid) => stateOf(pid) !== undefined;

/** The processes of a sandbox's commands. They are found from outside, since a confined one has ids of its own. */
export const commandPids = ({ home }) =>
  readdirSync('/proc').filter((pid) => {
    const environment = /^\d+$/.test(pid) ? `\0${read(`/proc/${pid}/environ`)}` : '';
    return environment.includes(`\0HOME=${home}\0`) && environment.includes('\0SIGNALBOX_ATTEMPT_ID=');
  });

export const fileIn = ({ home }, name) => read(join(home, name));

/** Ignores SIGTERM, as its child does. */
export const stubborn = sh(`trap '' TERM; sleep 600 & : > stubborn; wait`);
export async function pidsOfStubborn(sandbox) {
  await expect.poll(() => existsSync(join(sandbox.home, 'stubborn'))).toBe(true);
  const pids = commandPids(sandbox);
  expect(pids.filter(isRunning).length).toBeGreaterThanOrEqual(2);
  return pids;
}

export async function resultOf(box, task) {
  await expect.poll(async () => (await box.read(task)).state).toBe('done');
  return (await box.read(task)).result;
}
