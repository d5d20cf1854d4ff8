import * as z from 'zod';
import { amongLatestOf } from '../engine/readers/latest-attempts';
import { before } from '../platform/clock';
import { Prisma } from '../platform/generated/client';
import { firstIdAt } from '../platform/ids';

const recentAttempts = Prisma.raw('20');
const recentMs = 24 * 60 * 60_000;

export const TrackRecord = z.object({
  attempts: z.int().describe('Those that completed or failed'),
  failed: z.int(),
  rejected: z.int().describe('Completed, with a result that a reviewer requested changes to'),
});
export type TrackRecord = z.infer<typeof TrackRecord>;

/**
 * A query for the `TrackRecord` of `daemon d` over its latest attempts of the last day. It takes in the earlier
 * generations of its version, or a daemon that keeps crashing would always look new.
 */
export function trackRecord(now: Date) {
  const since = before(now, recentMs);
  return Prisma.sql`
    SELECT count(*)::int AS attempts, count(*) FILTER (WHERE outcome <> 'completed')::int AS failed,
      count(*) FILTER (WHERE id IN (
        SELECT "attemptId" FROM feedback WHERE id >= ${firstIdAt('feedback', since)} AND kind = 'request_changes'))::int AS rejected
    FROM (
      SELECT a.* FROM (
        SELECT d.id UNION ALL (
          SELECT id FROM daemon g
          WHERE d.generation > 1 AND d."sourceId" IS NULL AND g."sourceId" IS NULL AND g.name = d.name
            AND g.generation BETWEEN d.generation - ${recentAttempts} AND d.generation - 1 AND g.version IS NOT DISTINCT FROM d.version)
      ) life,
      LATERAL (
        SELECT id, outcome, "endedAt" FROM attempt
        WHERE "daemonId" = life.id AND outcome IS NOT NULL AND ${amongLatestOf(Prisma.sql`life.id`)}
        ORDER BY id DESC LIMIT ${recentAttempts}) a
      ORDER BY a.id COLLATE "C" DESC LIMIT ${recentAttempts}) latest
    WHERE "endedAt" > ${since}::timestamptz AND outcome IN ('completed', 'failed', 'timed_out', 'lease_expired')`;
}
