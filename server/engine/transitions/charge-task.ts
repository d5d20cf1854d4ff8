import { isFailure, type Outcome } from '../../model/attempt';
import { clipError } from '../../model/fault-line';
import { backOffMs, blocked, type Placement } from '../../model/settle';
import { after } from '../../platform/clock';
import type { Tx } from '../../platform/transaction';
import { runsApart } from '../readers/claimable';
import type { LockedAttempt } from './attempt-rows';
import type { Circumstances } from './circumstances';

export interface Chargeable {
  attempt: LockedAttempt;
  outcome: Outcome;
  /** The error, or the reason for another outcome without a result. */
  error?: string;
  /** The task's next state, if the ending dictates one. Otherwise `placementOf` decides. */
  placement?: Placement;
  retryAfterMs?: number;
  /** Something other than the task ended it, such as its daemon's shutdown or a provider's refusal. */
  excused?: boolean;
  /** It failed, and no retry could succeed. */
  permanent?: boolean;
}

/** Whether the ending was none of the task's doing, so that the attempt counts toward none of its limits. */
export const isExcused = ({ outcome, excused }: Chargeable) => excused === true || outcome === 'revoked';

/**
 * Updates a task's counters and back-off for an attempt that has ended. A task is charged only for its own doing.
 * Returns its next state, if the breaker or the ending dictates one.
 */
export function chargeTask(tx: Tx, ending: Chargeable, circumstances?: Circumstances): Placement | undefined {
  const { attempt, outcome, error = '', placement, retryAfterMs } = ending;
  const { task } = attempt;
  const { death, progressed } = circumstances ?? {};
  const ranApart = runsApart(task);
  task.notBefore = retryAfterMs ? after(tx.now, retryAfterMs) : null;
  // Its daemon may now take the next task that has to run apart.
  if (ranApart) tx.hint(`daemon:${attempt.daemon.name}`);

  if (isExcused(ending)) {
    task.budgetUsed = Math.max(0, task.budgetUsed - 1);
    return placement;
  }
  // A claim that seems never to have arrived does not show that a daemon can survive the task. It may have killed the
  // daemon just after a heartbeat that did not list it yet.
  if (outcome !== 'undelivered') task.deaths = death ? task.deaths + 1 : 0;

  // An attempt that got as far as waiting has done its part, so the failures on either side of it are not in a row.
  if (outcome === 'completed' || outcome === 'waiting') {
    task.consecutiveFailures = task.fruitlessAttempts = 0;
    task.lastError = null;
    if (outcome === 'waiting') return placement;
    task.review = null;
    task.resultAttemptId = attempt.id;
    return { state: 'done' };
  }
  task.fruitlessAttempts = progressed ? 0 : task.fruitlessAttempts + 1;
  if (!isFailure(outcome)) return placement;

  task.lastError = clipError(error);
  if (ending.permanent) {
    task.consecutiveFailures++;
    task.failedForGood = true;
    return blocked('breaker', task.lastError);
  }
  // When a daemon dies holding several tasks, any or none may be the cause, so none is blocked. A second such death
  // takes back the first failure and makes the task run apart. If its daemon dies again, all its deaths count.
  if (death === 'shared' && !ranApart) {
    task.consecutiveFailures = Math.max(0, task.consecutiveFailures + (runsApart(task) ? -1 : 1));
  } else {
    task.consecutiveFailures = Math.max(task.consecutiveFailures + 1, task.deaths);
    if (task.consecutiveFailures >= task.failureLimit) return blocked('breaker', task.lastError);
  }
  // Wakes every poll of the queue, since some of its daemons may not be allowed to take the task.
  if (runsApart(task)) tx.hint(`queue:${task.queue}`);
  const delayMs = backOffMs(task.retryDelayMs, Math.max(1, task.consecutiveFailures));
  if (delayMs > 0) task.notBefore = after(tx.now, delayMs);
  return placement;
}
