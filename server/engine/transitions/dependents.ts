// Whatever changes a task's standing as a dependency comes here once it has saved the task. That keeps the copy on each
// link true, so that settling a dependent never has to read all that it depends on.
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { acrossQueues } from '../../platform/limit/across-queues';
import type { Tx } from '../../platform/transaction';
import { firstDependency, standingOf } from '../readers/dependency-standing';
import { isOnly } from '../readers/waits-for';
import { type LockedTask, lockTasks, lockTasksWhere } from './task-rows';

const { sql } = Prisma;

const standing = sql`(${standingOf(sql`d.optional`)})::"DependencyStanding"`;

/** Renews the standing of the links `d` to these tasks. The tasks at both ends must be locked. */
export const renewStandings = (tx: Tx, dependsOnIds: string[], link: Prisma.Sql) => tx.db.$executeRaw`
  UPDATE dependency d SET standing = ${standing} FROM task p
  WHERE p.id = ANY(${dependsOnIds}::text[]) AND d."dependsOnId" ${isOnly(sql`p.id`)} AND ${link} AND d.standing <> ${standing}`;

/**
 * Locks dependents in every state, renews their links to these tasks, and returns their ids. Another transaction may
 * be making a running or finished one ready or waiting right now, from a view of its dependencies that does not include
 * this change.
 */
export async function renewDependentLinks(tx: Tx, tasks: LockedTask[], link = sql`true`): Promise<string[]> {
  if (tasks.length === 0) return [];
  return acrossQueues(tx, async () => {
    const dependents = await tx.db.$queryRaw<{ id: string }[]>`
      SELECT id FROM task WHERE id = ANY(ARRAY(
        SELECT DISTINCT "taskId" FROM unnest(${idsOf(tasks)}::text[]) p (id),
          LATERAL (SELECT "taskId" FROM dependency d WHERE "dependsOnId" ${isOnly(sql`p.id`)} AND ${link} OFFSET 0) d))
      ORDER BY id FOR NO KEY UPDATE`;
    if (dependents.length > 0) await renewStandings(tx, idsOf(tasks), link);
    return idsOf(dependents);
  });
}

/**
 * Renews the links to these tasks, and returns all their dependents, locked. Some may be another team's, so never show
 * them.
 */
export async function lockDependents(tx: Tx, tasks: LockedTask[]): Promise<LockedTask[]> {
  const ids = await renewDependentLinks(tx, tasks);
  return acrossQueues(tx, () => lockTasks(tx, ids));
}

const mayMove = sql`CASE
  WHEN t.state = 'waiting' THEN ${firstDependency('open')} IS NULL OR ${firstDependency('cancelled')} IS NOT NULL
  WHEN t."blockCause" = 'breaker' THEN ${firstDependency('open')} IS NULL
  ELSE t.state = 'ready' END`;

/**
 * The same, but leaves out those that go on waiting for another dependency, and those whose block no result lifts.
 * They are chosen in a statement after the lock, so when two dependencies complete at once the later one sees both.
 */
export async function lockMovableDependents(
  tx: Tx,
  tasks: LockedTask[],
  link?: Prisma.Sql,
): Promise<LockedTask[]> {
  const ids = await renewDependentLinks(tx, tasks, link);
  if (ids.length === 0) return [];
  return acrossQueues(tx, () => lockTasksWhere(tx, sql`t.id = ANY(${ids}::text[]) AND ${mayMove}`));
}
