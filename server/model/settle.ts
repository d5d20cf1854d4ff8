import { limits } from './limits';
import type { BlockCause, TaskState } from './task';
import { clip, plural } from './text';

/** The state of the dependencies and waits that a task needs before its next attempt. */
export interface Prerequisites {
  /** The title of a dependency that was cancelled. For one in another queue its id, since it may be another team's. */
  cancelledDependency: string | null;
  openDependency: boolean;
  /** Why the task's wait for a signal expired, if it did. */
  expiredWait: string | null;
  openWait: boolean;
}

export type Placement =
  | { state: Exclude<TaskState, 'blocked'> }
  | { state: 'blocked'; cause: BlockCause; reason: string };

export const blocked = (cause: BlockCause, reason: string): Placement => ({
  state: 'blocked',
  cause,
  reason,
});

/**
 * The state that an unfinished task belongs in, unless it is running or already blocked. Every transition uses this
 * rule.
 */
export function placementOf(
  task: { budgetUsed: number; maxAttempts: number },
  prerequisites: Prerequisites,
): Placement {
  if (prerequisites.cancelledDependency !== null) {
    const title = clip(prerequisites.cancelledDependency, limits.nameLength);
    return blocked('dependency_cancelled', `It depends on “${title}”, which was cancelled.`);
  }
  if (prerequisites.expiredWait !== null) return blocked('signal_expired', prerequisites.expiredWait);
  if (prerequisites.openDependency || prerequisites.openWait) return { state: 'waiting' };
  if (task.budgetUsed >= task.maxAttempts)
    return blocked('attempt_budget', `It has used its budget of ${plural(task.maxAttempts, 'attempt')}.`);
  return { state: 'ready' };
}

/** Whether a task is blocked for a cancelled dependency or an expired wait that it no longer has. */
export const causeIsGone = (
  { blockCause }: { blockCause: BlockCause | null },
  prerequisites: Prerequisites,
) =>
  (blockCause === 'dependency_cancelled' && prerequisites.cancelledDependency === null) ||
  (blockCause === 'signal_expired' && prerequisites.expiredWait === null);

/** Doubles with each try. Up to a quarter is added, so that tasks that failed together return apart. */
export function backOffMs(retryDelayMs: number, tries: number): number {
  const doubled = retryDelayMs * 2 ** Math.min(tries - 1, 30);
  return Math.min(Math.round(doubled * (1 + Math.random() / 4)), limits.retryDelayMs);
}
