/** A clock that never jumps, and that all the processes of a machine share. */
export const monotonicMs = () => Number(process.hrtime.bigint()) / 1e6;

/** A lease survives the loss of one heartbeat, and the lateness of the next. */
export const beatsPerLease = 3;
/** The safety margin before a lease ends, by which work must stop. A short lease uses a sixth of its length instead. */
const longestMarginMs = 5000;

/**
 * What a daemon can be sure of about one lease. It counts from when a request was sent, and not from its answer,
 * which may have been a long time on its way.
 */
export class Lease {
  #since: number;
  #listener: (() => void) | undefined;

  constructor(
    readonly lengthMs: number,
    askedAt: number,
  ) {
    this.#since = askedAt;
  }

  /** The time by which work must have stopped, unless the lease is renewed. */
  get safeUntil(): number {
    return this.#since + this.lengthMs - Math.min(this.lengthMs / 6, longestMarginMs);
  }

  get renewalDueAt(): number {
    return this.#since + this.lengthMs / beatsPerLease;
  }

  renew(askedAt: number): void {
    this.#since = Math.max(this.#since, askedAt);
    this.#listener?.();
  }

  /** Calls the listener now and after each renewal. It replaces any earlier listener. */
  follow(listener: () => void): void {
    this.#listener = listener;
    listener();
  }
}
