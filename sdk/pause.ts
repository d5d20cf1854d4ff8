import { setTimeout } from 'node:timers/promises';

/** Waits that long, or until the signal aborts. Never rejects. */
export const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
  setTimeout(Math.min(ms, 2 ** 31 - 1), undefined, { signal }).catch(() => {});
