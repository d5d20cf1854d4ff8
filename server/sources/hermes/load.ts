import * as z from 'zod';
import { openBoard } from './read-board';
import { selectText, type Sqlite, withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';
import { parseTime } from './values';

/** How a board uses the host's places for workers. Times are in milliseconds. */
export const Load = z.object({
  /** When the claim of each running task runs out. */
  claims: z.array(z.number()),
  /** When a run last ended and so freed a place. */
  freedAt: z.number(),
  /** When the task that got a place last was created. */
  lastStartedCreatedAt: z.number(),
});
export type Load = z.infer<typeof Load>;

export const noLoad: Load = { claims: [], freedAt: 0, lastStartedCreatedAt: 0 };

export const sumLoads = (loads: Load[]): Load => ({
  claims: loads.flatMap(({ claims }) => claims),
  freedAt: Math.max(0, ...loads.map(({ freedAt }) => freedAt)),
  lastStartedCreatedAt: Math.max(0, ...loads.map((load) => load.lastStartedCreatedAt)),
});

const lockWaitMs = 500;
const recentRuns = 100;
const known = new Map<string, { stamp: string; load: Load }>();

/** Opens the board only if it has changed. */
export async function readLoad(path: string): Promise<Load> {
  const { stamp } = inspectSqlite(path);
  const last = known.get(path);
  if (last?.stamp === stamp) return last.load;
  const load = await withSqlite(path, selectLoad, lockWaitMs);
  known.set(path, { stamp, load });
  return load;
}

const msOf = (value: string | null = null) => parseTime(value)?.getTime() ?? 0;

function selectLoad(db: Sqlite): Load {
  const schema = openBoard(db);
  const expiry = schema.tasks.includes('claim_expires') ? 'claim_expires' : 'NULL';
  const claims = selectText(db, [expiry], "tasks WHERE status = 'running'").map(([at]) => msOf(at));
  if (!schema.task_runs.includes('ended_at')) return { ...noLoad, claims };

  const recent = `(SELECT ended_at FROM task_runs ORDER BY rowid DESC LIMIT ${recentRuns})`;
  const lastStarted = 'tasks WHERE id = (SELECT task_id FROM task_runs ORDER BY rowid DESC LIMIT 1)';
  return {
    claims,
    freedAt: Math.max(0, ...selectText(db, ['ended_at'], recent).map(([at]) => msOf(at))),
    lastStartedCreatedAt: msOf(selectText(db, ['created_at'], lastStarted)[0]?.[0]),
  };
}
