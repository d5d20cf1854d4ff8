import { Refusal } from '../../model/errors';
import type { ModelCall } from '../../platform/generated/client';
import type { ModelRequest } from './read-request';

export type Earlier = Pick<ModelCall, 'id' | 'digest' | 'first' | 'state' | 'leaseExpiresAt' | 'abandoned'>;

export type Verdict =
  | { decision: 'fresh' | 'ambiguous'; first: boolean }
  | { decision: 'replayed' | 'coalesced'; originalId: string };

/** A call whose lease has run out went down with its process. */
export const hasFailed = ({ state, leaseExpiresAt }: Pick<Earlier, 'state' | 'leaseExpiresAt'>, now: Date) =>
  state === 'failed' || (state === 'open' && leaseExpiresAt <= now);

export const mayBeRetry = ({ keyed, marked }: Pick<ModelRequest, 'keyed' | 'marked'>) => keyed || marked;

/**
 * `earlier` are the calls of the request's thread, newest first. A retry repeats its key, so calls with a key
 * are never in the thread of a request without one.
 */
export function decide(request: ModelRequest, earlier: Earlier[], now: Date): Verdict {
  const callers = earlier.filter(({ first }) => first).length;
  if (!mayBeRetry(request) || callers === 0) return { decision: 'fresh', first: true };
  if (earlier.some(({ digest }) => digest !== request.digest))
    throw new Refusal('idempotency_mismatch', 'This Idempotency-Key was first used with another request.');
  if (callers > 1) return { decision: 'ambiguous', first: false };

  const sound = earlier.filter((call) => !hasFailed(call, now));
  if (sound.length === 0) return { decision: 'fresh', first: false };
  // Without a key, this may be the retry of a request that never arrived, and the earlier call another's.
  // So it gets only an answer that nobody else has, or is waiting for.
  const original = sound.find(({ abandoned }) => request.keyed || abandoned);
  if (!original) return { decision: 'ambiguous', first: false };
  return { decision: original.state === 'open' ? 'coalesced' : 'replayed', originalId: original.id };
}
