import { attemptIdOfTrace } from '../../model/traceparent';
import type { Principal } from '../../platform/context';
import type { Db } from '../../platform/database';

/** The attempt and task that a trace's spans belong to, or why the caller may not add them. */
type Owner = { attemptId: string | null; taskId: string | null } | { forbidden: string };

/**
 * Spans join the attempt whose `traceparent` they continue, or else the one whose token sent them. A trace id is
 * no secret, so it joins only an attempt that the credential could write to in any other way.
 */
export async function joinAttempts(db: Db, principal: Principal, traceIds: string[]) {
  const attempts = await db.$queryRaw<{ id: string; taskId: string; tokenId: string | null }[]>`
    SELECT attempt.id, attempt."taskId", daemon."tokenId"
    FROM attempt LEFT JOIN daemon ON daemon.id = attempt."daemonId"
    WHERE attempt.id = ANY(${traceIds.map(attemptIdOfTrace)}::text[])`;
  const byId = new Map(attempts.map((attempt) => [attempt.id, attempt]));
  const { role, attempt: own, actor } = principal;

  return (traceId: string): Owner => {
    const named = byId.get(attemptIdOfTrace(traceId));
    if (!named) return { attemptId: own?.id ?? null, taskId: own?.taskId ?? null };
    if (role === 'admin' || principal.id === (own ? named.id : named.tokenId))
      return { attemptId: named.id, taskId: named.taskId };
    return {
      forbidden: `Trace ${traceId} belongs to an attempt that ${actor} does not reach. Send it with the token of that attempt, of its daemon or of an admin.`,
    };
  };
}
