import { gatewayService, type Usage } from '../../model/model-call';
import type { Db } from '../../platform/database';

/**
 * The model calls of a brief's attempts. An instrumented agent reports the calls that the gateway has seen
 * already, so of an attempt that used the gateway only the gateway's spans count.
 */
export async function usageOfBrief(db: Db, briefId: string): Promise<Usage> {
  const [usage] = await db.$queryRaw<[Usage]>`
    SELECT
      count(*) FILTER (WHERE kind = 'model')::int AS calls,
      count(*) FILTER (WHERE kind = 'model' AND ours AND name ~ '\\((replayed|coalesced)\\)$')::int AS "reusedCalls",
      count(*) FILTER (WHERE kind = 'model' AND status <> 'error' AND "inputTokens" IS NULL)::int AS "uncountedCalls",
      coalesce(sum("inputTokens"), 0)::float8 AS "inputTokens",
      coalesce(sum("outputTokens"), 0)::float8 AS "outputTokens"
    FROM (
      SELECT s.kind, s.name, s.status, s."inputTokens", s."outputTokens", ours,
        bool_or(ours) OVER (PARTITION BY s."attemptId") AS "usedGateway"
      FROM task t JOIN span s ON s."taskId" = t.id,
        LATERAL (SELECT s.service IS NOT DISTINCT FROM ${gatewayService} AS ours) source
      WHERE t."briefId" = ${briefId} AND NOT s."tokensBelow"
        AND (s.kind = 'model' OR s."inputTokens" > 0 OR s."outputTokens" > 0)
    ) reports
    WHERE ours = "usedGateway"`;
  return usage;
}
