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

export const mayBeRetry = ({ keyed, markedRetry }: Pick<ModelRequest, 'keyed' | 'markedRetry'>) =>
  keyed || markedRetry;

/**
 * `earlier` are the calls of the request's thread, newest first. A retry repeats its key, so calls with a key
 * are never in the thread of a request without one.
 */
export function decide(request: ModelRequest, earlier: Earlier[], now: Date): Admission {
  const callers = earlier.filter(({ first }) => first).length;
  if (!mayBeRetry(request) || callers === 0) return { decision: 'fresh', first: true };
  if (earlier.some(({ digest }) => digest !== request.digest))
    throw new Refusal('idempotency_mismatch', 'This Idempotency-Key was first used with another request.');
  if (callers > 1) return { decision: 'ambiguous', first: false };

  const usable = earlier.filter((call) => !hasFailed(call, now));
  if (usable.length === 0) return { decision: 'fresh', first: false };
  // A retry without a key may belong to a request that never arrived, while the earlier call is an identical one from
  // another caller. So it is given only an answer whose own client has hung up.
  const original = usable.find(({ abandoned }) => request.keyed || abandoned);
  if (!original) return { decision: 'ambiguous', first: false };
  return { decision: original.state === 'open' ? 'coalesced' : 'replayed', originalId: original.id };
}
