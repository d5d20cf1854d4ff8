import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { monotonicMs } from '../../../sdk/lease';
import { packageRoot } from '../../../server/platform/package-root';
import type { ProcessTree } from './process-tree';
import type { WatchdogOrder } from './watchdog-main';

export interface Watchdog {
  /** Lets a command run until this time of `monotonicMs`. */
  watch: (tree: ProcessTree, scratch: string, until: number) => void;
  forget: (scratch: string) => void;
  /** Resolves if its process ends, after which no command may run. */
  died: Promise<unknown>;
}

export async function startWatchdog(): Promise<Watchdog> {
  // In a session of its own, so that a signal to the daemon's whole group spares it.
  const child = spawn(process.execPath, [join(packageRoot, 'dist/watchdog.js')], {
    detached: true,
    env: { NODE_ENV: 'production' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const died = once(child, 'exit');
  await Promise.race([once(child.stdout, 'data'), died]);
  child.stdin.on('error', () => {});
  const send = (order: WatchdogOrder) => void child.stdin.write(`${JSON.stringify(order)}\n`);

  return {
    watch: (tree, scratch, until) =>
      send({ watch: { tree, scratch, until, untilDate: Date.now() + until - monotonicMs() } }),
    forget: (scratch) => send({ forget: scratch }),
    died,
  };
}
