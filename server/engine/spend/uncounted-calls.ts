// A call that states no usage adds nothing to a cap, so enough of them would make every cap void.
import { limits } from '../../model/limits';
import { Prisma } from '../../platform/generated/client';

const { sql } = Prisma;

/** The end of the block reason when too many calls reported no usage. */
export const cannotBeKept = 'stated no usage, so it cannot be kept.';

/** Counts the whole answers to `attempt a` that stated no usage. Those show an upstream that never does. */
export const silentCalls = sql`(SELECT count(*) FROM spend WHERE "attemptId" = a.id AND uncounted AND NOT failed)`;

/** The streams that `attempt a` has hung up on. They reach the ledger only once the wait for a retry is over. */
const droppedStreams = sql`(
  SELECT count(*) FROM model_call
  WHERE "attemptId" = a.id AND state = 'open' AND abandoned AND opening->>'stream' = 'true')`;

/**
 * Calls with no usage since the task was last stopped for that, or null if it never was. An unblock allows a few more,
 * in case the cause is fixed.
 */
const callsSinceUnblock = sql`(
  SELECT ${droppedStreams} + (
    SELECT count(*) FROM attempt later JOIN spend s ON s."attemptId" = later.id
    WHERE later."taskId" = a."taskId" AND later.number > stopped.number AND s.uncounted)
  FROM attempt stopped
  WHERE stopped."taskId" = a."taskId" AND stopped.outcome = 'revoked' AND stopped.error LIKE ${`%${cannotBeKept}`}
  ORDER BY stopped.number DESC LIMIT 1)`;

/**
 * Whether too many calls under the cap `c` have stated no usage for `attempt a` to go on.
 * Long work has a broken stream now and then, so each counted call allows one more. The bound in tokens keeps
 * refused and tiny calls, which bring no cap nearer, from raising the allowance without end.
 */
export const tooManyUncounted = sql`EXISTS (
  SELECT FROM (
    SELECT coalesce(max("uncountedCalls"), 0) + ${droppedStreams} AS uncounted,
      coalesce(max(calls - "uncountedCalls" - "reusedCalls"), 0) AS counted
    FROM spend_total WHERE owner = c.id AND day = c.day) total
  WHERE CASE WHEN uncounted >= ${limits.uncountedUnderCap} + least(counted, c.tokens / ${limits.tokensPerUncountedCall}::int)
    THEN coalesce(${callsSinceUnblock} >= ${limits.uncountedCalls}, true) ELSE false END)`;
