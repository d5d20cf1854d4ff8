import { loadQuestions } from '../../engine/readers/question';
import { spentSince } from '../../engine/readers/usage';
import { limits } from '../../model/limits';
import type { Question } from '../../model/question';
import type { Usage } from '../../model/spend';
import type { Loop } from '../../model/tool-loop';
import { before } from '../../platform/clock';
import type { Db } from '../../platform/database';

export interface LoopRow {
  taskId: string;
  attemptId: string;
  loop: Loop;
  loopLimit: number;
  /** Of the model calls since the loop began. */
  usage: Usage;
  /** The last comment that the attempt was sent, and whether it has read it. */
  advice: { from: string; read: boolean } | null;
}

/** What agents ask, and the loops that they are in or were stopped in. */
export interface Agents {
  questions: Question[];
  loops: LoopRow[];
}

export async function loadAgents(db: Db, now: Date, stoppedTaskIds: string[]): Promise<Agents> {
  const rows = await db.$queryRaw<Omit<LoopRow, 'usage'>[]>`
    SELECT a."taskId", a.id AS "attemptId", a.loop, t."loopLimit",
      (SELECT json_build_object('from', "from", 'read', state = 'acked') FROM signal
        WHERE "attemptId" = a.id AND NOT "toPeople" ORDER BY id DESC LIMIT 1) AS advice
    FROM (
      SELECT id, "taskId", loop FROM attempt
      WHERE outcome IS NULL AND "repeatedAt" > ${before(now, limits.pollingGapMs)}::timestamptz
        AND (loop ->> 'rounds')::int >= ${limits.loopRounds}
      UNION ALL
      SELECT last.* FROM unnest(${stoppedTaskIds}::text[]) stopped (id), LATERAL (
        SELECT id, "taskId", loop FROM attempt WHERE "taskId" = stopped.id ORDER BY number DESC LIMIT 1) last
    ) a JOIN task t ON t.id = a."taskId" WHERE a.loop IS NOT NULL`;
  const loops = [];
  for (const row of rows)
    loops.push({ ...row, usage: await spentSince(db, row.attemptId, new Date(row.loop.sinceMs)) });
  return { questions: await loadQuestions(db, { endedAt: null }), loops };
}
