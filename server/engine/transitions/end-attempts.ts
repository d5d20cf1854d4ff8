import { isFailure, type Outcome, wasTakenAway } from '../../model/attempt';
import { limits } from '../../model/limits';
import { backOffMs, blocked, type Placement } from '../../model/settle';
import { clip, excerpt, jsonBytes } from '../../model/text';
import { after } from '../../platform/clock';
import { writeBack } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { acknowledgeUsed } from './acknowledge';
import { addFeedback } from './add-feedback';
import { aboutAttempt, lockAttempts, type LockedAttempt } from './attempt-rows';
import { afterFinishing } from './finish-tasks';
import { markAttemptStopping } from './stopping-attempts';
import { moveTask } from './move-task';
import { excuseRefused } from './provider-refusals';
import { endOwnSignals } from './questions';
import { feedQueueBreakers } from './queue-breaker';
import { abandonTurns } from './roll-back-turn';
import { settleTasks } from './settle-tasks';
import { type LockedTask, saveTasks } from './task-rows';

export interface Ending {
  attempt: LockedAttempt;
  outcome: Outcome;
  result?: unknown;
  /** The error, or the reason for another outcome without a result. */
  error?: string;
  /** The task's next state, if the ending dictates one. Otherwise `placementOf` decides. */
  placement?: Placement;
  retryAfterMs?: number;
  /** The daemon says that the work has not stopped yet. This is always assumed when the server ends an attempt. */
  stillRunning?: boolean;
  /** The signals that it used, which are acknowledged together with this ending. */
  signalIds?: string[];
  /** The questions that it is blocked on, which stay open. */
  questionIds?: string[];
  /** It ended because a provider refused its calls, so it counts toward none of the task's limits. */
  excused?: boolean;
  /** Who ended it, where that is more exact than the caller's credential. */
  actor?: string;
}

/** Ends open attempts, and moves their tasks and whatever waits behind those. */
export async function endAttempts(tx: Tx, given: Ending[]): Promise<void> {
  if (given.length === 0) return;
  const endings = await excuseRefused(tx, given);
  await closeAttempts(tx, endings);
  const tasks = endings.map((ending) => ending.attempt.task);
  await settleTasks(
    tx,
    tasks.filter((task) => task.state === 'running'),
  );
  await saveTasks(tx, tasks);
  // Before the tasks finish, since that cancels their open signals.
  await acknowledgeUsed(tx, endings);
  const done = tasks.filter((task) => task.state === 'done');
  await afterFinishing(tx, done, 'done');
  await feedQueueBreakers(tx, endings);
}

/** Takes away the attempts of those tasks that are running. The caller goes on to move and save the tasks. */
export async function revokeAttempts(tx: Tx, tasks: LockedTask[], reason: string): Promise<void> {
  const running = byId(tasks.filter((task) => task.state === 'running'));
  if (running.size === 0) return;
  const open = await lockAttempts(
    tx,
    Prisma.sql`a.outcome IS NULL AND t.id = ANY(${[...running.keys()]}::text[])`,
  );
  await closeAttempts(
    tx,
    open.map((attempt) => ({
      attempt: { ...attempt, task: running.get(attempt.task.id) ?? attempt.task },
      outcome: 'revoked',
      error: reason,
    })),
  );
}

async function closeAttempts(tx: Tx, endings: Ending[]): Promise<void> {
  const attempts = endings.map((ending) => ending.attempt);
  await abandonTurns(tx, attempts);
  await endOwnSignals(tx, endings);
  await writeBack(
    tx.db,
    'attempt',
    ['outcome', 'endedAt', 'error', 'result', 'resultBytes', 'recentCalls'],
    endings.map(({ attempt, outcome, error, result }) => ({
      id: attempt.id,
      outcome,
      endedAt: tx.now,
      error: error && clip(error, limits.errorLength),
      result,
      resultBytes: jsonBytes(result),
      recentCalls: null,
    })),
    Prisma.sql`stored.outcome IS NULL`,
  );

  for (const ending of endings) {
    const { attempt, outcome } = ending;
    attempt.outcome = outcome;
    recordEnding(tx, ending);
    if (ending.stillRunning || wasTakenAway(outcome)) markAttemptStopping(tx, attempt);
    const placement = updateCounters(tx, ending);
    if (placement) moveTask(tx, attempt.task, placement);
    // Its poll may be waiting to report that it is drained, or free to exit.
    if (!attempt.daemon.active) tx.hint(`daemon:${attempt.daemon.name}`);
  }
  await addFeedback(
    tx,
    endings
      .filter((ending) => isFailure(ending.outcome))
      .map(({ attempt, error = '' }) => ({
        task: attempt.task,
        kind: 'failure',
        text: `Attempt ${attempt.number} failed: ${clip(error, limits.failureFeedbackLength)}`,
        attemptId: attempt.id,
      })),
  );
}

function recordEnding(tx: Tx, { attempt, outcome, result, error, actor }: Ending): void {
  const ofAttempt = { attemptId: attempt.id, number: attempt.number };
  const about = { ...aboutAttempt(attempt), actor };
  if (outcome === 'completed') {
    tx.record({ kind: 'attempt.completed', data: { ...ofAttempt, result: excerpt(result) } }, about);
  } else {
    const kind = outcome === 'waiting' ? 'attempt.waited' : (`attempt.${outcome}` as const);
    tx.record({ kind, data: { ...ofAttempt, error: error === undefined ? null : clip(error) } }, about);
  }
}

/**
 * Updates a task's failure counters and back-off. Returns its next state, if the breaker or the ending dictates one.
 */
function updateCounters(tx: Tx, { attempt, outcome, error = '', placement, retryAfterMs, excused }: Ending) {
  const { task } = attempt;
  task.notBefore = retryAfterMs ? after(tx.now, retryAfterMs) : null;

  if (outcome === 'completed') {
    task.consecutiveFailures = task.fruitlessAttempts = 0;
    task.lastError = task.review = null;
    task.resultAttemptId = attempt.id;
    return { state: 'done' } as const;
  }
  if (excused) {
    task.budgetUsed = Math.max(0, task.budgetUsed - 1);
    return placement;
  }
  if (outcome !== 'waiting' && outcome !== 'revoked') task.fruitlessAttempts++;
  if (!isFailure(outcome)) return placement;

  task.lastError = clip(error);
  if (++task.consecutiveFailures >= task.failureLimit) return blocked('breaker', task.lastError);
  const delayMs = backOffMs(task.retryDelayMs, task.consecutiveFailures);
  if (delayMs > 0) task.notBefore = after(tx.now, delayMs);
  return placement;
}
