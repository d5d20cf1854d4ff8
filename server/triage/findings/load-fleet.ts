import { childrenOf } from '../../engine/readers/waits-for';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { spawnedByHolders } from './key-holders';
import { loadAgents } from './load-agents';
import { loadDaemonFaults } from './load-daemon-faults';
import { loadApprovals } from './load-approvals';
import { loadReachedCaps } from './load-caps';
import { loadChains } from './load-chains';
import { loadDaemons } from './load-daemons';
import { loadPace } from './load-pace';
import { loadSchedules } from './load-schedules';
import { loadSignals } from './load-signals';
import type { ChildRow, Fleet, PauseRow, RejectionRow, StoreRow, TaskRow, WaitRow } from './open-work';
import type { FindingSettings } from './snapshot';

/** All that the rules need beside the tasks. Reads that are begun side by side share one round trip. */
export async function loadFleet(
  db: Db,
  settings: FindingSettings,
  now: Date,
  tasks: TaskRow[],
): Promise<Fleet> {
  const stopped = idsOf(tasks.filter(({ blockCause }) => blockCause === 'tool_loop'));
  const [signals, waits, halts, agents, daemonFaults, times, chains, approvals, rejections, stores] =
    await Promise.all([
      loadSignals(db),
      loadWaits(db, tasks),
      loadHalts(db, now, tasks),
      loadAgents(db, now, stopped),
      loadDaemonFaults(db),
      loadTimes(db),
      loadChains(db),
      loadApprovals(db),
      loadRejections(db, tasks),
      db.$queryRaw<StoreRow[]>`SELECT id, kind::text, host, path FROM store ORDER BY id`,
    ]);
  const [daemons, pace] = await Promise.all([
    loadDaemons(db, settings, now, tasks, signals),
    loadPace(db, settings, now, tasks),
  ]);
  return {
    ...{ daemons, signals, chains, approvals, rejections, stores, stuckHolderIds: [] },
    ...{ ...waits, ...halts, ...agents, ...daemonFaults, ...times, ...pace },
  };
}

async function loadWaits(db: Db, tasks: TaskRow[]) {
  const holdsKey = tasks.some(({ state, concurrencyKey }) => state === 'running' && concurrencyKey !== null);
  const [waits, children, keyChildren] = await Promise.all([
    db.$queryRaw<WaitRow[]>`
      SELECT "taskId", kind, "signalId", "createdAt", CASE WHEN wakes THEN "expiresAt" END AS "wakesAt"
      FROM wait WHERE state = 'open' ORDER BY "attemptId" COLLATE "C"`,
    db.$queryRaw<ChildRow[]>`
      SELECT w."taskId", c.id AS "childId" FROM wait w, LATERAL (${childrenOf(Prisma.sql`w."taskId"`)} OFFSET 0) c
      WHERE w.state = 'open' AND w.kind IS NOT NULL AND (SELECT state FROM task WHERE id = c.id) NOT IN ('done', 'cancelled')
      ORDER BY c.id COLLATE "C"`,
    holdsKey ? db.$queryRaw<ChildRow[]>(spawnedByHolders) : [],
  ]);
  return { waits, children, keyChildren };
}

/** What stops whole queues and schedules. */
async function loadHalts(db: Db, now: Date, tasks: TaskRow[]) {
  const [pauses, refusals, reachedCaps, schedules] = await Promise.all([
    db.$queryRaw<PauseRow[]>`
      SELECT name AS queue, "pausedAt" AS since, "pausedUntil" AS until, "pauseCause"::text AS cause, "pauseReason" AS reason
      FROM queue WHERE "pausedAt" IS NOT NULL ORDER BY name`,
    db.providerRefusal.findMany({
      where: { shownUntil: { gt: now } },
      orderBy: [{ refusedAt: 'asc' }, { taskId: 'asc' }, { upstream: 'asc' }],
    }),
    loadReachedCaps(db, now, tasks),
    loadSchedules(db, now),
  ]);
  return { pauses, refusals, reachedCaps, schedules };
}

async function loadRejections(db: Db, tasks: TaskRow[]): Promise<RejectionRow[]> {
  const rejectedIds = new Set(
    tasks.flatMap(({ state, questionedBy }) => (state === 'done' && questionedBy) || []),
  );
  if (rejectedIds.size === 0) return [];
  return db.$queryRaw<RejectionRow[]>`
    SELECT DISTINCT ON (t.id) t.id AS "taskId", f.author, left(f.text, 2048) AS text, f."createdAt" AS at,
      (f."attemptId" = t."resultAttemptId" AND t.review = 'request_changes') IS TRUE AS stands
    FROM task t JOIN feedback f ON f."taskId" = t.id AND f.kind = 'request_changes'
    WHERE t.id = ANY(${[...rejectedIds]}::text[]) ORDER BY t.id, f.id DESC`;
}

async function loadTimes(db: Db) {
  const [times] = await db.$queryRaw<[Pick<Fleet, 'sweptAt' | 'sweepError' | 'resumedAt' | 'reroutedAt'>]>`
    SELECT
      coalesce(
        (SELECT "startedAt" + "durationMs" * interval '1 ms' FROM sweep WHERE error IS NULL ORDER BY id DESC LIMIT 1),
        (SELECT "startedAt" FROM sweep ORDER BY id LIMIT 1)) AS "sweptAt",
      (SELECT error FROM sweep ORDER BY id DESC LIMIT 1) AS "sweepError",
      (SELECT max("createdAt") FROM (SELECT * FROM action ORDER BY id DESC LIMIT 20) latest
        WHERE type IN ('retarget', 'resume')) AS "reroutedAt",
      (SELECT nullif(max("resumedAt"), 'epoch') FROM liveness) AS "resumedAt"`;
  return times;
}
