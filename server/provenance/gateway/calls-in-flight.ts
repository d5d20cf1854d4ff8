import { limits } from '../../model/limits';
import { after } from '../../platform/clock';
import type { Services } from '../../platform/context';
import { repeat } from '../../platform/repeat';
import { Failure } from './failure';
import { Upstreams } from './upstream';

const renewalMs = 1000;
/** Shorter than the server's grace for connections, so that a client can still be told why its call was ended. */
const graceMs = 4000;

/** The calls that this process has under way. It keeps their leases, and stops those that must not go on. */
export class CallsInFlight {
  readonly upstreams: Upstreams;
  readonly #underWay = new Map<string, { stop: AbortController; finished: Promise<unknown> }>();
  readonly #stopRenewing: () => Promise<void>;
  #closed = false;

  constructor(readonly services: Services) {
    this.upstreams = new Upstreams(services);
    this.#stopRenewing = repeat(renewalMs, () => this.#renew(), services.log, "Renewing model calls' leases");
  }

  /** `stopped` aborts with a `Failure` as its reason. */
  async run<Result>(id: string, work: (stopped: AbortSignal) => Promise<Result>): Promise<Result> {
    const stop = new AbortController();
    if (this.#closed) stop.abort(shuttingDown());
    const finished = work(stop.signal);
    this.#underWay.set(id, { stop, finished });
    return finished.finally(() => this.#underWay.delete(id));
  }

  /** A call that is nearly done is worth waiting for: its retry will be replayed by the next server. */
  async close(): Promise<void> {
    const cutOff = setTimeout(() => {
      this.#closed = true;
      for (const { stop } of this.#underWay.values()) stop.abort(shuttingDown());
    }, graceMs);
    while (this.#underWay.size > 0)
      await Promise.allSettled([...this.#underWay.values()].map(({ finished }) => finished));
    clearTimeout(cutOff);
    this.#closed = true;
    await Promise.all([this.#stopRenewing(), this.upstreams.close()]);
  }

  async #renew(): Promise<void> {
    if (this.#underWay.size === 0) return;
    const { db, clock } = this.services;
    const calls = await db.$queryRaw<{ id: string; attemptId: string; outcome: string | null }[]>`
      UPDATE model_call c SET "leaseExpiresAt" = ${after(clock.now(), limits.modelLeaseMs)}::timestamptz
      FROM attempt a
      WHERE c.id = ANY(${[...this.#underWay.keys()]}::text[]) AND c.state = 'open' AND a.id = c."attemptId"
      RETURNING c.id, c."attemptId", a.outcome::text`;
    for (const { id, attemptId, outcome } of calls.filter(({ outcome }) => outcome)) {
      const message = `Attempt ${attemptId} has ended as ${outcome}, so its call was stopped.`;
      this.#underWay.get(id)?.stop.abort(new Failure(409, 'lease_lost', message));
    }
  }
}

const shuttingDown = () => new Failure(503, 'unavailable', 'The server is shutting down.');
