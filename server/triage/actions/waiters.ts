import { type LockedTask, lockTasks, saveTasks } from '../../engine/transitions/task-rows';
import { nameIn } from '../../model/queue-limit';
import { quoted } from '../../model/words';
import { Prisma } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { describeState } from './put-back';
import { sameTime } from './rule';

/** The tasks that wait for a task or a signal, each with the time that it has waited since. */
export type Waiters = Record<string, string>;

const edges = {
  task: Prisma.sql`SELECT "dependsOnId" AS "targetId", "taskId" FROM dependency`,
  signal: Prisma.sql`SELECT "signalId" AS "targetId", "taskId" FROM wait WHERE state = 'open'`,
};

/** Call before cancelling the targets, which blocks their waiters. */
export async function loadWaiters(
  tx: Tx,
  kind: keyof typeof edges,
  ids: string[],
): Promise<(id: string) => Waiters> {
  const rows = await tx.db.$queryRaw<{ targetId: string; id: string; stateSince: Date }[]>`
    SELECT e."targetId", t.id, t."stateSince" FROM (${edges[kind]}) e JOIN task t ON t.id = e."taskId"
    WHERE e."targetId" = ANY(${ids}::text[]) AND t.state = 'waiting'`;
  const byTarget = groupBy(rows, ({ targetId }) => targetId);
  return (id) =>
    Object.fromEntries(byTarget.get(id)?.map((row) => [row.id, row.stateSince.toISOString()]) ?? []);
}

/**
 * Restores `stateSince` on the tasks that this undo made wait again. Returns a function that describes one target's
 * waiters that were not restored, by id if they are outside `queue`.
 */
export async function restoreWaiters(
  tx: Tx,
  all: Waiters[],
): Promise<(waiters: Waiters, queue: string | null) => string[]> {
  const formerSince = new Map(all.flatMap((waiters) => Object.entries(waiters)));
  const changed = new Map<string, LockedTask>();
  const restored = [];
  for (const task of await lockTasks(tx, [...formerSince.keys()])) {
    const since = formerSince.get(task.id) ?? null;
    const waits = task.state === 'waiting';
    if (since && waits && sameTime(task.stateSince, tx.now))
      restored.push({ ...task, stateSince: new Date(since) });
    else if (!waits || !sameTime(task.stateSince, since)) changed.set(task.id, task);
  }
  await saveTasks(tx, restored);
  return (waiters, queue) =>
    Object.keys(waiters)
      .flatMap((id) => changed.get(id) ?? [])
      .map(
        (task) => `${quoted(nameIn(queue ?? '', task))} waited for it, and is now ${describeState(task)}.`,
      );
}
