import { setTimeout } from 'node:timers/promises';
import type { Log } from './log';

/**
 * Runs a job after every interval, never two at once, and carries on after a failure.
 * The function returned stops it, and waits for a run that is under way.
 */
export function repeat(
  intervalMs: number,
  job: (stopping: AbortSignal) => Promise<unknown>,
  log: Log,
  name: string,
) {
  const stop = new AbortController();
  const loop = (async () => {
    while (await setTimeout(intervalMs, true, { signal: stop.signal }).catch(() => false)) {
      await job(stop.signal).catch((error: unknown) => log.error({ err: error }, `${name} failed`));
    }
  })();
  return async () => {
    stop.abort();
    await loop;
  };
}
