import type { Tx } from '../../platform/transaction';
import { questionWork } from './question-work';
import { lockDependents, resettleTasks, settleTasks } from './settle-tasks';
import { type LockedTask, saveTasks } from './task-rows';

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

  await questionWork(tx, task.id, attemptId);
  await resettleTasks(tx, await lockDependents(tx, [task]));
}
