import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { monotonicMs } from '../../../sdk/lease';
import { packageRoot } from '../../../server/platform/package-root';
import type { WatchdogOrder, Watched } from './watchdog-main';

export interface Watchdog {
  /** Lets a command run until this time of `monotonicMs`. */
  watch: (watched: Omit<Watched, 'untilDate'>) => void;
  forget: (scratch: string) => void;
  /** Resolves if its process ends, after which no command may run. */
  died: Promise<unknown>;
}

export async function startWatchdog(notice: (message: string) => void): Promise<Watchdog> {
  // In a session of its own, so that a signal to the daemon's whole group spares it.
  const child = spawn(process.execPath, [join(packageRoot, 'dist/watchdog.js')], {
    detached: true,
    env: { NODE_ENV: 'production' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const died = once(child, 'exit');
  const lines = createInterface(child.stdout);
  await Promise.race([once(lines, 'line'), died]);
  lines.on('line', notice);
  child.stdin.on('error', () => {});
  const send = (order: WatchdogOrder) => void child.stdin.write(`${JSON.stringify(order)}\n`);

  return {
    watch: (watched) =>
      send({ watch: { ...watched, untilDate: Date.now() + watched.until - monotonicMs() } }),
    forget: (scratch) => send({ forget: scratch }),
    died,
  };
}
