import { historyStepMs, historySteps, type Queue } from '../../model/queue';
import { before } from '../../platform/clock';
import type { Db } from '../../platform/database';
import { firstIdAt } from '../../platform/ids';

interface Step {
  /** How many steps before the present one. */
  ago: number;
  created: number;
  done: number;
  failed: number;
}

/** What happened in each queue in the last hour. It reads two ranges of an index, so older history costs nothing. */
export function lastHour(db: Db, now: Date) {
  const start = before(now, historySteps * historyStepMs);
  return db.$queryRaw<{ sourceId: string | null; name: string; steps: Step[] }[]>`
    SELECT "sourceId", queue AS name,
      jsonb_agg(jsonb_build_object('ago', ago, 'created', created, 'done', done, 'failed', failed)) AS steps
    FROM (
      SELECT "sourceId", queue,
        floor(date_part('epoch', ${now}::timestamptz - least(at, ${now}::timestamptz)) * 1000 / ${historyStepMs}::int) AS ago,
        count(*) FILTER (WHERE outcome IS NULL) AS created,
        count(*) FILTER (WHERE outcome = 'completed') AS done,
        count(*) FILTER (WHERE outcome <> 'completed') AS failed
      FROM (
        SELECT "sourceId", queue, "createdAt" AS at, NULL::"Outcome" AS outcome FROM task
        WHERE id >= ${firstIdAt('task', start)} AND "createdAt" > ${start}::timestamptz AND state <> 'cancelled'
        UNION ALL
        SELECT (SELECT "sourceId" FROM task WHERE id = "taskId" AND given IS NULL), queue, "endedAt", outcome FROM attempt
        WHERE "endedAt" > ${start}::timestamptz AND outcome IN ('completed', 'failed', 'timed_out', 'lease_expired')
      ) happenings GROUP BY 1, 2, 3
    ) steps GROUP BY 1, 2`;
}

/** A queue's past depth is not stored, so it is worked out backwards from the present one. */
export function historyOf({ counts }: Queue, steps: Step[], now: Date): Queue['history'] {
  let depth = Object.values(counts).reduce((sum, count) => sum + count);
  return Array.from({ length: historySteps }, (_, ago) => {
    const { created = 0, done = 0, failed = 0 } = steps.find((step) => step.ago === ago) ?? {};
    const point = { at: before(now, ago * historyStepMs).toISOString(), done, failed, depth };
    depth = Math.max(0, depth - created + done);
    return point;
  }).reverse();
}
