import { limits } from '../../model/limits';
import { duration } from '../../model/text';
import { after, before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import { repeat } from '../../platform/repeat';
import { Failure } from './failure';
import type { CallOpening } from './opening';
import { Upstreams } from './upstream';

const renewalMs = 1000;
/** Shorter than the server's grace for connections, so that a client can still be told why its call was ended. */
const graceMs = 4000;

interface UnderWay {
  opening: CallOpening;
  hungUp: AbortSignal;
  stop: AbortController;
  finished: Promise<unknown>;
}

/** The calls that this process has under way. It keeps their leases, and stops those that must not go on. */
export class CallsInFlight {
  readonly upstreams: Upstreams;
  readonly #underWay = new Map<string, UnderWay>();
  readonly #stopRenewing: () => Promise<void>;
  #closed = false;

  constructor(readonly services: Services) {
    this.upstreams = new Upstreams(services);
    this.#stopRenewing = repeat(renewalMs, () => this.#renew(), services.log, "Renewing model calls' leases");
  }

  /** `stopped` aborts with a `Failure` as its reason. */
  async run<Result>(
    opening: CallOpening,
    hungUp: AbortSignal,
    work: (stopped: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const stop = new AbortController();
    if (this.#closed) stop.abort(shuttingDown());
    const finished = work(stop.signal);
    this.#underWay.set(opening.spanId, { opening, hungUp, stop, finished });
    return finished.finally(() => this.#underWay.delete(opening.spanId));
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
    const now = clock.now();
    const own = [...this.#underWay.keys()];
    // A retry that follows a call of another process keeps that call wanted.
    const wanted = [...this.#underWay.values()]
      .filter(({ hungUp }) => !hungUp.aborted)
      .map(({ opening }) => opening.originalSpanId ?? opening.spanId);
    const calls = await db.$queryRaw<
      { id: string; attemptId: string; outcome: string | null; wantedAt: Date }[]
    >`
      UPDATE model_call c SET
        "leaseExpiresAt" = CASE WHEN c.id = ANY(${own}::text[])
          THEN ${after(now, limits.modelLeaseMs)}::timestamptz ELSE c."leaseExpiresAt" END,
        "wantedAt" = CASE WHEN c.id = ANY(${wanted}::text[]) THEN ${now}::timestamptz ELSE c."wantedAt" END
      FROM attempt a
      WHERE c.id = ANY(${[...own, ...wanted]}::text[]) AND c.state = 'open' AND a.id = c."attemptId"
      RETURNING c.id, c."attemptId", a.outcome::text, c."wantedAt"`;
    for (const { id, attemptId, outcome, wantedAt } of calls) {
      const call = this.#underWay.get(id);
      if (outcome) {
        const message = `Attempt ${attemptId} has ended as ${outcome}, so its call was stopped.`;
        call?.stop.abort(new Failure(409, 'lease_lost', message));
      }
      // A provider stops generating when a stream is closed. A plain call is billed in any case, so its usage is awaited.
      if (call?.opening.stream && wantedAt < before(now, limits.modelRetryWaitMs))
        call.stop.abort(unwanted());
    }
  }
}

const unwanted = () =>
  new Failure(
    499,
    'cancelled',
    `Its client hung up, and no retry came within ${duration(limits.modelRetryWaitMs)}.`,
  );
const shuttingDown = () => new Failure(503, 'unavailable', 'The server is shutting down.');
