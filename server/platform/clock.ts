import type { Db } from './database';

/**
 * The database's time. It is read every few seconds and carried forward on the monotonic clock, which
 * saves every transaction a round trip. The time of day on this machine plays no part.
 */
export class Clock {
  #originMs = 0;
  #latestMs = 0;
  /** How far a test has moved the clock. */
  offsetMs = 0;

  async follow(db: Db): Promise<this> {
    const [row] = await db.$queryRaw<
      { ms: number }[]
    >`SELECT (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS ms`;
    // Measured from when the answer arrives, so that time spent waiting for a connection does not skew the clock.
    if (row) this.#originMs = row.ms - performance.now();
    return this;
  }

  now(): Date {
    this.#latestMs = Math.max(this.#latestMs, this.#originMs + performance.now());
    return new Date(this.#latestMs + this.offsetMs);
  }
}

export const after = (time: Date, ms: number) => new Date(time.getTime() + ms);
export const before = (time: Date, ms: number) => after(time, -ms);
