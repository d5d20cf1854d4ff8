import { dueAt, firstObstacle } from '../../engine/readers/claimable';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import type { SourceFacts } from '../../sources/mirror';
import { readOnlyReason } from '../../sources/read-only';
import { loadLastAttempts, loadOpenAttempts } from './load-attempts';
import { loadFleet } from './load-fleet';
import { type DependencyRow, noFleet, rhythmAttempts, type RollbackRow, type TaskRow } from './open-work';
import { type FindingSettings, type Snapshot, toSnapshot } from './snapshot';

const unfinished = Prisma.sql`t.state IN ('waiting', 'ready', 'running', 'blocked')`;

/** Our own open work, and that of each source which has any. The number of queries is fixed. */
export async function loadSnapshots(db: Db, settings: FindingSettings, now: Date): Promise<Snapshot[]> {
  const { crashLoopAttempts } = settings.thresholds;
  const sources = await db.source.findMany({
    select: {
      id: true,
      kind: true,
      name: true,
      asOf: true,
      facts: true,
      path: true,
      fault: true,
      suspectTaskIds: true,
    },
  });
  const suspects = sources.flatMap(({ suspectTaskIds }) => suspectTaskIds);
  const judged = Prisma.sql`(${unfinished} OR t.id = ANY(${suspects}::text[]))`;

  const tasks = await db.$queryRaw<TaskRow[]>`
    SELECT t.id, t.title, t.queue, t."daemonName", t.state::text, t."stateSince", t."blockCause"::text,
      t."blockReason", t.trial, t."consecutiveFailures", t."attemptCount", t."budgetUsed", t."fruitlessAttempts",
      t."lastError", t."rootId", t."sourceId", t."externalId", t."externalStatus", t.external,
      ${firstObstacle(now)} AS obstacle, ${dueAt} AS "dueAt",
      CASE WHEN t."fruitlessAttempts" >= ${crashLoopAttempts} THEN (
        SELECT "startedAt" FROM attempt WHERE "taskId" = t.id AND outcome IS NOT NULL
        ORDER BY number DESC OFFSET t."fruitlessAttempts" - 1 LIMIT 1
      ) END AS "loopSince"
    FROM task t WHERE ${judged} ORDER BY t.id COLLATE "C"`;

  // `OFFSET 0` keeps the planner to an index probe for each open task, where it might scan all history.
  const dependencies = await db.$queryRaw<DependencyRow[]>`
    SELECT t.id AS "taskId", p.id AS "dependsOnId",
      CASE WHEN p.state = 'cancelled' THEN p.title END AS "cancelledTitle"
    FROM task t
    CROSS JOIN LATERAL (SELECT "dependsOnId" FROM dependency WHERE "taskId" = t.id OFFSET 0) d
    CROSS JOIN LATERAL (SELECT id, state, title FROM task WHERE id = d."dependsOnId" OFFSET 0) p
    WHERE t.state IN ('waiting', 'blocked') AND p.state <> 'done'
      AND (p.state <> 'cancelled' OR t."sourceId" IS NULL)`;
  const rollbacks = await db.$queryRaw<RollbackRow[]>`
    SELECT t.id AS "taskId", r.at, r.cause, left(r.detail, 2048) AS detail, r."falseDuplicate"
    FROM task t
    CROSS JOIN LATERAL (
      SELECT r.* FROM rollback r
      WHERE r."taskId" = t.id AND r.kind = 'turn' AND r.cause <> 'abandoned' AND t."attemptCount" = (
        SELECT a.number FROM turn JOIN attempt a ON a.id = turn."attemptId" WHERE turn.id = r."turnId")
      OFFSET 0) r
    WHERE ${judged} AND t."attemptCount" > 0 ORDER BY r.id COLLATE "C"`;

  const looping = tasks.filter((task) => task.fruitlessAttempts >= crashLoopAttempts).map(({ id }) => id);
  const ended = (await loadLastAttempts(db, looping, rhythmAttempts)).filter(({ outcome }) => outcome);
  const attempts = [...ended, ...(await loadOpenAttempts(db))];

  const tasksOf = groupBy(tasks, ({ sourceId }) => sourceId);
  const sourceOf = new Map(tasks.flatMap(({ id, sourceId }) => (sourceId ? [[id, sourceId]] : [])));
  const split = <Row extends { taskId: string }>(rows: Row[]) =>
    groupBy(rows, ({ taskId }) => sourceOf.get(taskId) ?? null);
  const [dependenciesOf, attemptsOf, rollbacksOf] = [split(dependencies), split(attempts), split(rollbacks)];
  const rowsOf = (sourceId: string | null) => ({
    tasks: tasksOf.get(sourceId) ?? [],
    dependencies: dependenciesOf.get(sourceId) ?? [],
    attempts: attemptsOf.get(sourceId) ?? [],
    rollbacks: rollbacksOf.get(sourceId) ?? [],
  });

  const own = rowsOf(null);
  const fleet = await loadFleet(db, settings, now, own.tasks);
  const mirrored = sources
    .filter(({ id, fault }) => tasksOf.has(id) || fault !== null)
    .flatMap(({ fault, ...row }) => {
      // An unreadable source is judged as of its last read, or all its leases would seem to have run out.
      const asOf = row.path !== null && fault === null ? now : row.asOf;
      const readOnly = readOnlyReason({ ...row, fault }, settings);
      const source = { ...row, asOf, readOnly, facts: row.facts as SourceFacts };
      const work = toSnapshot({ ...rowsOf(row.id), ...noFleet, source }, settings, asOf);
      if (fault === null) return work;
      return [work, toSnapshot({ ...rowsOf(''), ...noFleet, source: { ...source, fault } }, settings, now)];
    });
  return [toSnapshot({ ...own, ...fleet, source: null }, settings, now), ...mirrored];
}
