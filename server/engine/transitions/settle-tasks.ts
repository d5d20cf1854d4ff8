import { type Holds, placementOf } from '../../model/settle';
import { isFinished } from '../../model/task';
import { Prisma } from '../../platform/generated/client';
import { byId, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { liftBlock, moveTask } from './move-task';
import { type LockedTask, lockTasksWhere, saveTasks } from './task-rows';

/** Whether what has just happened ends a task's block. Nothing is ever released by a scan. */
type Releases = (task: LockedTask, holds: Holds) => boolean;

/**
 * Applies the one rule to tasks that hold no lease, and answers with those that moved. What holds them is
 * read after their locks were taken, so of two dependencies that complete at once the later sees both.
 */
export async function settleTasks(tx: Tx, tasks: LockedTask[], releases?: Releases): Promise<LockedTask[]> {
  const candidates = byId(tasks.filter((task) => releases || !task.blockCause));
  if (candidates.size === 0) return [];

  const rows = await tx.db.$queryRaw<(Holds & { id: string })[]>`
    SELECT t.id, dependencies.*, waits.* FROM unnest(${[...candidates.keys()]}::text[]) t (id),
    LATERAL (
      SELECT min(p.title) FILTER (WHERE p.state = 'cancelled') AS "cancelledDependency",
        count(*) FILTER (WHERE p.state NOT IN ('done', 'cancelled')) > 0 AS "openDependency"
      FROM dependency d JOIN task p ON p.id = d."dependsOnId" WHERE d."taskId" = t.id
    ) dependencies,
    LATERAL (
      SELECT min(reason) FILTER (WHERE state = 'expired') AS "expiredWait",
        count(*) FILTER (WHERE state = 'open') > 0 AS "openWait"
      FROM wait WHERE "taskId" = t.id
    ) waits`;

  return rows.flatMap((holds) => {
    const task = candidates.get(holds.id);
    if (!task || (task.blockCause && !releases?.(task, holds))) return [];
    liftBlock(task);
    const placement = placementOf(task, holds);
    if (placement.state === task.state && placement.state !== 'blocked') return [];
    moveTask(tx, task, placement);
    return [task];
  });
}

/** For tasks in any state, after something that they wait for has changed. */
export async function resettleTasks(tx: Tx, tasks: LockedTask[], releases?: Releases): Promise<void> {
  const resting = tasks.filter((task) => task.state !== 'running' && !isFinished(task));
  await saveTasks(tx, await settleTasks(tx, resting, releases));
}

/**
 * Whatever their state: one that is running or finished could be coming to rest at this moment, on the
 * strength of what its dependency was before.
 */
export async function lockDependents(tx: Tx, tasks: LockedTask[]): Promise<LockedTask[]> {
  if (tasks.length === 0) return [];
  return lockTasksWhere(
    tx,
    Prisma.sql`t.id = ANY(ARRAY(SELECT "taskId" FROM dependency WHERE "dependsOnId" = ANY(${idsOf(tasks)}::text[])))`,
  );
}
