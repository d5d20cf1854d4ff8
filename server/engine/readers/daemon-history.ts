import type { DaemonHistory } from '../../model/sickness';
import { before } from '../../platform/clock';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { active } from './daemon';

const { sql } = Prisma;

const judgedRuns = 40;
const judgedDaemons = 500;
const rememberedMs = 24 * 60 * 60_000;

/**
 * The latest attempts in a queue that say something of `daemon d`, newest first. They are those of its name since it
 * has had this host and version. A pinned task runs nowhere else, so its failure cannot be compared with anything.
 */
const runsOf = (queue: string, count: number) => sql`
  SELECT a.*, t.state = 'done' AS cured
  FROM (
    SELECT id FROM daemon g
    WHERE g.name = d.name AND g."sourceId" IS NULL AND (g.host, g.version) IS NOT DISTINCT FROM (d.host, d.version)
    ORDER BY g.generation DESC LIMIT ${count}) g,
  LATERAL (
    SELECT id, "taskId", queue, outcome, fault, "startedAt", "endedAt", "lateAt", excused, given #>> '{task,daemonName}' AS pin
    FROM attempt WHERE "daemonId" = g.id AND outcome IS NOT NULL ORDER BY id DESC LIMIT ${2 * judgedRuns}) a,
  LATERAL (SELECT state FROM task WHERE id = a."taskId" OFFSET 0) t
  WHERE a.queue = ${queue} AND (a.outcome = 'completed' OR (a.fault IS NOT NULL AND a."lateAt" IS NULL AND a.pin IS NULL))
  ORDER BY a."endedAt" DESC, a.id DESC LIMIT ${count}`;

const newest = sql`d."supersededAt" IS NULL AND d."sourceId" IS NULL`;

/** Whether one of these daemons has now failed twice running, and has others to be compared with. */
export async function failsRepeatedly(db: Db, queue: string, names: string[]): Promise<boolean> {
  const [{ found }] = await db.$queryRaw<[{ found: boolean }]>`
    SELECT EXISTS (
      SELECT FROM daemon d WHERE ${newest} AND d.name = ANY(${names}::text[])
        AND (SELECT count(fault) FROM (${runsOf(queue, 2)}) latest) = 2
    ) AS found`;
  return found;
}

/** The daemons that serve a queue, with their records there. */
export async function loadDaemonHistories(db: Db, queue: string, now: Date): Promise<DaemonHistory[]> {
  const since = before(now, rememberedMs);
  return db.$queryRaw<DaemonHistory[]>`
    SELECT d.name, d.host, d.version, ${active} AS active, (
      SELECT coalesce(json_agg(json_build_object(
        'id', id, 'taskId', "taskId", 'fault', fault, 'excused', excused, 'cured', cured,
        'startedAt', extract(epoch FROM "startedAt") * 1000, 'endedAt', extract(epoch FROM "endedAt") * 1000)
        ORDER BY "endedAt" DESC, id DESC), '[]')
      FROM (${runsOf(queue, judgedRuns)}) runs) AS runs
    FROM daemon d
    WHERE ${newest} AND ${queue} = ANY(d.queues) AND d."lastSeenAt" > ${since}::timestamptz
    ORDER BY d."lastSeenAt" DESC, d.id LIMIT ${judgedDaemons}`;
}
