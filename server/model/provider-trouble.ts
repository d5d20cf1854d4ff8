import * as z from 'zod';

/** The reasons for which a provider refuses calls that are nobody's fault but its own or its account's. */
export const TroubleKind = z.enum(['rate_limit', 'quota', 'overload', 'key']);
export type TroubleKind = z.infer<typeof TroubleKind>;

/** Completes a sentence that begins with the upstream. */
export const troubleWords: Record<TroubleKind, string> = {
  rate_limit: 'is rate-limiting calls',
  quota: 'says that its quota or credit is used up',
  overload: 'is overloaded',
  key: 'refuses its API key',
};

/** These pass by themselves. The others usually need a person. */
export const isPassing = (kind: TroubleKind) => kind === 'rate_limit' || kind === 'overload';

const quota =
  /insufficient[_ ](quota|balance|credits|funds)|exceeded your current quota|credit balance|billing[_ ](error|hard|not)|(usage|spend(ing)?)[_ ]limit/i;
const key = /api[_ -]?key|authentication_error/i;
const badKey = /API_KEY_INVALID|API key (not valid|expired)|incorrect API key|authentication_error/i;
const rateLimit = /rate[_ -]?limit|too many requests|RESOURCE_EXHAUSTED/i;
const overload = /overloaded|"UNAVAILABLE"/i;
/** OpenAI answers 429 to a request that is larger than a whole minute's allowance, and no wait cures that. */
const tooLarge = /request too large/i;
/** Google calls its limits for a minute quotas too. */
const shortWaitMs = 10 * 60_000;

/**
 * What kind of trouble an error is, if it is the provider's and not the request's. `status` is absent for an error
 * inside a stream, or one that an agent reports.
 */
export function troubleKindOf(
  error: string,
  status?: number,
  retryAfterMs?: number,
): TroubleKind | undefined {
  if (status === 401 || (status === 403 && key.test(error) && !quota.test(error))) return 'key';
  if (status === 402) return 'quota';
  if (status === 503 || status === 529) return 'overload';
  if (tooLarge.test(error)) return undefined;
  const passesSoon =
    retryAfterMs !== undefined && retryAfterMs <= shortWaitMs && !/PerDay|insufficient/.test(error);
  if (status === 429) return quota.test(error) && !passesSoon ? 'quota' : 'rate_limit';

  // Under any other status the words may be the request's own, quoted back.
  if (status === 400 || status === 403) {
    if (
      /credit balance is too low|reached your specified (\w+ )?API usage limits|billing_hard_limit/i.test(
        error,
      )
    )
      return 'quota';
    return /API_KEY_INVALID|API key (not valid|expired)/i.test(error) ? 'key' : undefined;
  }
  if (status !== undefined) return undefined;
  if (quota.test(error) && !passesSoon) return 'quota';
  if (rateLimit.test(error)) return 'rate_limit';
  if (overload.test(error)) return 'overload';
  return badKey.test(error) ? 'key' : undefined;
}
