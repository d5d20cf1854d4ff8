import type { Orders } from '../server/model/daemon';
import type { Client } from './client';
import type { Holding } from './holding';

/** A lease survives the loss of one heartbeat, and the lateness of the next. */
const beatsPerLease = 3;

/** The attempts that a daemon holds. One heartbeat renews all, as often as the shortest lease needs. */
export class Leases {
  readonly #held = new Set<Holding>();
  readonly #client: Client;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;

  constructor(
    client: Client,
    private readonly daemonId: string,
    private readonly longestIntervalMs: number,
    private readonly onOrders: (orders: Orders) => void,
  ) {
    // The next heartbeat is this one's retry.
    this.#client = client.with({ retryForMs: 0, timeoutMs: 10_000 });
  }

  get size(): number {
    return this.#held.size;
  }

  all(): Holding[] {
    return [...this.#held];
  }

  hold(holding: Holding): void {
    this.#held.add(holding);
    this.#schedule(holding.claim.leaseMs);
  }

  drop(holding: Holding): void {
    this.#held.delete(holding);
  }

  close(): void {
    this.#held.clear();
    clearTimeout(this.#timer);
  }

  #schedule(leaseMs: number): void {
    const intervalMs = Math.min(leaseMs / beatsPerLease, this.longestIntervalMs);
    const dueAt = performance.now() + intervalMs;
    if (dueAt >= this.#dueAt) return;
    this.#dueAt = dueAt;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#beat(), intervalMs);
  }

  async #beat(): Promise<void> {
    this.#dueAt = Infinity;
    const open = this.all().filter(({ ending }) => ending?.outcome !== 'lost');
    if (open.length === 0) return;
    // Before this one is answered, so that one slow answer does not cost a lease.
    this.#schedule(Math.min(...open.map(({ claim }) => claim.leaseMs)));

    const attemptIds = open.map(({ claim }) => claim.attemptId);
    const answer = await this.#client.daemons.heartbeat(this.daemonId, attemptIds).catch(() => undefined);
    if (!answer) return;
    const lost = new Set(answer.abort);
    for (const holding of open) {
      if (lost.has(holding.claim.attemptId))
        holding.abort('lost', 'The server ended the attempt: it was revoked, or its time ran out.');
    }
    this.onOrders(answer);
  }
}
