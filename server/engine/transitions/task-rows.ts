import { notFound, Refusal } from '../../model/errors';
import { columns, writeBack } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import type { TaskRow } from '../readers/task';

/** A task under this transaction's lock. Moves change it in memory, and `saveTasks` writes it back. */
export type LockedTask = TaskRow;

const changing = [
  'queue',
  'daemonName',
  'state',
  'stateSince',
  'notBefore',
  'blockCause',
  'blockReason',
  'blockedAt',
  'trial',
  'stoppingAttemptId',
  'stoppingUntil',
  'consecutiveFailures',
  'attemptCount',
  'budgetUsed',
  'fruitlessAttempts',
  'lastError',
  'resultAttemptId',
  'review',
  'questioned',
  'version',
] as const;

const fixed = [
  'id',
  'briefId',
  'title',
  'priority',
  'failureLimit',
  'maxAttempts',
  'retryDelayMs',
  'leaseMs',
  'timeoutMs',
  'rootId',
  'createdAt',
  'sourceId',
  'externalId',
  'externalStatus',
] as const;

/** The columns of a `LockedTask`, from `task t`. */
export const taskColumns = columns([...fixed, ...changing] satisfies (keyof LockedTask)[], 't');

export const lockTasksWhere = (tx: Tx, where: Prisma.Sql) =>
  tx.db.$queryRaw<
    LockedTask[]
  >`SELECT ${taskColumns} FROM task t WHERE ${where} ORDER BY t.id FOR NO KEY UPDATE`;

export const lockTasks = async (tx: Tx, ids: string[]) =>
  ids.length === 0 ? [] : lockTasksWhere(tx, Prisma.sql`t.id = ANY(${ids}::text[])`);

/** Locks a task that a caller is about to change. A mirrored task is refused. */
export async function lockTask(tx: Tx, id: string): Promise<LockedTask> {
  const [task] = await lockTasks(tx, [id]);
  if (!task) throw notFound('task', id);
  if (task.sourceId)
    throw new Refusal('conflict', `Task ${id} mirrors another system, and is read-only here.`);
  return task;
}

export async function saveTasks(tx: Tx, tasks: LockedTask[]): Promise<void> {
  for (const task of tasks) task.version++;
  await writeBack(tx.db, 'task', changing, tasks, Prisma.sql`stored.version = changed.version - 1`);
}
