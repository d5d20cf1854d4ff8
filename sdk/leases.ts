import type { Orders } from '../server/model/daemon';
import type { Client } from './client';
import type { Holding } from './holding';
import { beatsPerLease, monotonicMs } from './lease';

/**
 * The attempts that a daemon is running. One heartbeat renews all, as often as the shortest lease needs.
 * An attempt that the server has ended is still named until its work has stopped: leaving it out, once a heartbeat
 * has been told to abort it, is how the server learns that the task may run elsewhere.
 */
export class Leases {
  readonly #held = new Set<Holding>();
  readonly #aborted = new WeakSet<Holding>();
  readonly #stopped = new WeakSet<Holding>();
  readonly #client: Client;
  /** How many aborted attempts have stopped here, and how many of those a heartbeat has reported. */
  readonly #letGo = { count: 0, heard: 0 };
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #closed = false;

  constructor(
    client: Client,
    private readonly daemonId: string,
    private readonly longestIntervalMs: number,
    private readonly onOrders: (orders: Orders) => void,
  ) {
    // A failed heartbeat is not retried, since the next one serves as its retry.
    this.#client = client.with({ retryForMs: 0, timeoutMs: 10_000 });
  }

  all(): Holding[] {
    return [...this.#held];
  }

  hold(holding: Holding): void {
    this.#held.add(holding);
    this.#beatWithin(holding.lease.renewalDueAt - monotonicMs());
  }

  /** Call when an attempt's work has stopped, and its ending has been reported if there was one to report. */
  drop(holding: Holding): void {
    if (!holding.lostSignal.aborted) return void this.#held.delete(holding);
    this.#stopped.add(holding);
    this.#beatWithin(0);
  }

  close(): void {
    this.#closed = true;
    this.#held.clear();
    clearTimeout(this.#timer);
  }

  #beatWithin(ms: number): void {
    const delayMs = Math.max(0, Math.min(ms, this.longestIntervalMs));
    const dueAt = monotonicMs() + delayMs;
    if (dueAt >= this.#dueAt || this.#closed) return;
    this.#dueAt = dueAt;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#beat(), delayMs);
  }

  async #beat(): Promise<void> {
    this.#dueAt = Infinity;
    for (const holding of this.#held) {
      if (!this.#aborted.has(holding) || !this.#stopped.has(holding)) continue;
      this.#held.delete(holding);
      this.#letGo.count++;
    }
    const [named, letGoCount, askedAt] = [this.all(), this.#letGo.count, monotonicMs()];
    if (named.length === 0 && letGoCount === this.#letGo.heard) return;
    // The next heartbeat is scheduled before this one is answered, so that one slow answer does not cost a lease.
    this.#beatWithin(Math.min(...named.map(({ lease }) => lease.lengthMs)) / beatsPerLease);

    const attemptIds = named.map(({ claim }) => claim.attemptId);
    const answer = await this.#client.daemons.heartbeat(this.daemonId, attemptIds).catch(() => undefined);
    if (!answer) return;
    this.#letGo.heard = Math.max(this.#letGo.heard, letGoCount);
    const ended = new Set(answer.abort);
    for (const holding of named) {
      if (ended.has(holding.claim.attemptId)) this.#lose(holding);
      else holding.lease.renew(askedAt);
    }
    this.onOrders(answer);
  }

  #lose(holding: Holding): void {
    this.#aborted.add(holding);
    if (!holding.lostSignal.aborted)
      holding.abort('lost', 'The server ended the attempt: it was revoked, or its time ran out.');
    if (this.#stopped.has(holding)) this.#beatWithin(0);
    // Stops listing an attempt whose handler never returns. Once its lease is over, the server no longer waits for
    // it.
    if (monotonicMs() > holding.lease.safeUntil + holding.lease.lengthMs) this.#held.delete(holding);
  }
}
