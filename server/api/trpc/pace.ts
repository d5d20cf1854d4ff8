import { setTimeout } from 'node:timers/promises';

/** The shortest and the longest time between two change notices to a console. */
const [shortestRestMs, longestRestMs] = [400, 10_000];

/**
 * Keeps many open consoles from starving the daemons. After their reloads have kept the server busy, change notices
 * pause for a multiple of that time. The consoles then reload together, which lets them share their reads.
 */
export class Pace {
  consoles = 0;
  #reading = 0;
  #busySince = 0;
  #restUntil = 0;

  async read<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#reading++ === 0) this.#busySince = performance.now();
    return work().finally(() => {
      if (--this.#reading > 0) return;
      const now = performance.now();
      const restMs = (now - this.#busySince) * Math.min(this.consoles / 2, 10);
      this.#restUntil = Math.min(Math.max(this.#restUntil, now) + restMs, now + longestRestMs);
    });
  }

  async rest(signal: AbortSignal): Promise<void> {
    const latest = performance.now() + longestRestMs;
    const owedMs = () =>
      this.#reading > 0 && this.consoles > 2 ? shortestRestMs : this.#restUntil - performance.now();
    for (
      let ms = shortestRestMs;
      ms > 0 && !signal.aborted;
      ms = Math.min(owedMs(), latest - performance.now())
    )
      await setTimeout(ms, undefined, { signal }).catch(() => {});
  }
}
