import { Refusal } from '../../model/errors';
import type { ModelCall } from '../../platform/generated/client';
import type { ModelRequest } from './read-request';

export type Earlier = Pick<ModelCall, 'id' | 'digest' | 'first' | 'state' | 'leaseExpiresAt' | 'abandoned'>;

type Admission =
  | { decision: 'fresh' | 'ambiguous'; first: boolean }
  | { decision: 'replayed' | 'coalesced'; originalId: string };

/** A call whose lease has run out counts as failed, since its server process must have died. */
export const hasFailed = ({ state, leaseExpiresAt }: Pick<Earlier, 'state' | 'leaseExpiresAt'>, now: Date) =>
  state === 'failed' || (state === 'open' && leaseExpiresAt <= now);

/** The calls whose answers no client has had, and one still could. */
const undelivered = (earlier: Earlier[], now: Date) =>
  earlier.filter((call) => !hasFailed(call, now) && (call.state === 'open' || call.abandoned));

/** Whether the request would be a retry, if only its original's client were known to have left. */
export function mayHaveJustHungUp({ keyed }: ModelRequest, earlier: Earlier[], now: Date): boolean {
  const [only, another] = undelivered(earlier, now);
  return !keyed && only?.abandoned === false && !another;
}

const reuse = ({ id, state }: Earlier): Admission => ({
  decision: state === 'open' ? 'coalesced' : 'replayed',
  originalId: id,
});

/**
 * `earlier` are the calls of the request's thread, newest first. A retry repeats its key, so calls with a key
 * are never in the thread of a request without one.
 */
export function decide(request: ModelRequest, earlier: Earlier[], now: Date): Admission {
  const usable = earlier.filter((call) => !hasFailed(call, now));
  if (request.keyed) {
    if (earlier.some(({ digest }) => digest !== request.digest))
      throw new Refusal('idempotency_mismatch', 'This Idempotency-Key was first used with another request.');
    return usable[0] ? reuse(usable[0]) : { decision: 'fresh', first: earlier.length === 0 };
  }

  // Without a key, an identical request may be another caller's. So it gets only an answer that nobody has had or is
  // waiting for, and only if it can be the retry of no other call.
  const candidates = undelivered(earlier, now);
  if (candidates.length === 1 && candidates[0]?.abandoned) return reuse(candidates[0]);
  const lost = candidates.find(({ abandoned }) => abandoned);
  if (!request.markedRetry) return { decision: lost ? 'ambiguous' : 'fresh', first: true };

  const callers = earlier.filter(({ first }) => first).length;
  if (callers === 0) return { decision: 'fresh', first: true };
  if (callers === 1 && lost) return reuse(lost);
  return { decision: callers > 1 || usable.length > 0 ? 'ambiguous' : 'fresh', first: false };
}
