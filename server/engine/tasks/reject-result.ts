import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { lockDependents, settleTasks } from '../transitions/settle-tasks';
import { type LockedTask, saveTasks } from '../transitions/task-rows';

/** Marks a result as rejected and what was built on it as questioned, and may run the task again. */
export async function rejectResult(
  tx: Tx,
  task: LockedTask,
  attemptId: string,
  reopen: boolean,
): Promise<void> {
  task.review = 'request_changes';
  if (reopen) {
    task.resultAttemptId = null;
    // A person has asked for another run, which earns a new budget as an unblock does.
    task.budgetUsed = 0;
    tx.record({ kind: 'task.reopened', data: { attemptId } }, { task });
    await settleTasks(tx, [task]);
  }
  await saveTasks(tx, [task]);

  const dependents = await lockDependents(tx, [task]);
  const users = await tx.db.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT "taskId" AS id FROM attempt
    WHERE "taskId" = ANY(${idsOf(dependents)}::text[]) AND (outcome IS NULL OR outcome = 'completed')
      AND given -> 'dependencies' @> ${JSON.stringify([{ attemptId }])}::text::jsonb`;
  const userIds = new Set(idsOf(users));
  const questioned = dependents.filter((dependent) => userIds.has(dependent.id) && !dependent.questioned);
  for (const dependent of questioned) {
    dependent.questioned = true;
    tx.record({ kind: 'task.questioned', data: { dependencyId: task.id, attemptId } }, { task: dependent });
  }

  const deferred = await settleTasks(
    tx,
    dependents.filter((dependent) => dependent.state === 'ready'),
  );
  await saveTasks(tx, [...new Set([...questioned, ...deferred])]);
}
