import { liftBlock, moveTask } from '../../engine/transitions/move-task';
import { settleTasks } from '../../engine/transitions/settle-tasks';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import { blocked } from '../../model/settle';
import { type BlockCause, isFinished } from '../../model/task';
import type { Tx } from '../../platform/transaction';
import type { UndoItem } from './rule';

export interface FormerBlock {
  block: { cause: BlockCause; reason: string; since: string } | null;
}

export const blockOf = ({ blockCause, blockReason, blockedAt }: LockedTask): FormerBlock => ({
  block: blockCause &&
    blockedAt && { cause: blockCause, reason: blockReason ?? '', since: blockedAt.toISOString() },
});

/** Restores each task's former block, with its original time. A task that had none becomes ready or waiting. */
export async function putBack(tx: Tx, items: UndoItem<LockedTask, FormerBlock>[]): Promise<void> {
  for (const {
    row: task,
    memo: { block },
  } of items) {
    liftBlock(task);
    // The cancelled dependency may have been restored meanwhile, so that block is worked out afresh.
    if (block && block.cause !== 'dependency_cancelled')
      moveTask(tx, task, blocked(block.cause, block.reason));
  }
  const tasks = items.map(({ row }) => row);
  await settleTasks(tx, tasks);
  for (const {
    row: task,
    memo: { block },
  } of items) {
    if (block?.cause === task.blockCause) task.blockedAt = task.stateSince = new Date(block.since);
  }
  await saveTasks(tx, tasks);
}

export const describeState = ({ state, blockCause }: LockedTask) =>
  blockCause === 'hold' ? 'on hold' : blockCause ? `blocked (${blockCause.replace('_', ' ')})` : state;

/** Why an undo leaves a task alone that has run or finished since the action. */
export function whyTooLate(task: LockedTask, { attemptCount }: { attemptCount: number }): string | undefined {
  if (task.attemptCount === attemptCount && !isFinished(task)) return undefined;
  return `It has ${task.attemptCount === attemptCount ? 'moved on' : 'been claimed since'}, and is ${describeState(task)}.`;
}
