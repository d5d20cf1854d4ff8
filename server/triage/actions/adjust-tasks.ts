import { announceKeys } from '../../engine/transitions/key-lines';
import { liftBlock } from '../../engine/transitions/move-task';
import { settleTasks } from '../../engine/transitions/settle-tasks';
import { type LockedTask, saveAdjustedTasks } from '../../engine/transitions/task-rows';
import type { Outcome } from '../../model/attempt';
import { type BlockCause, isFinished } from '../../model/task';
import { rowsOf } from '../../platform/database';
import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { applyAdjustment, type Change, describeChange, whyNotAdjust, whyNotRevert } from './adjustments';
import { describeState, type FormerTask, formerTask, putBack, whyTooLate } from './put-back';
import { type Effect, type Rule, skip } from './rule';
import { zeroCounters } from './unblock';

type Counters = typeof zeroCounters;

const formerStateOf = (task: LockedTask) => {
  const { attemptCount, consecutiveFailures, budgetUsed, fruitlessAttempts, deaths } = task;
  return {
    ...formerTask(task),
    attemptCount,
    counters: { consecutiveFailures, budgetUsed, fruitlessAttempts, deaths },
  };
};

interface Adjusted extends Change {
  /** The task as it was, if the change also released it, blocked it or forgave its failures. */
  former?: FormerTask & { attemptCount: number; counters: Counters };
  /** The attempt that was running, with the lease that it had. */
  running?: { id: string; leaseMs: number };
}

/** Whether a task that is blocked with this cause is within its limits as they are after the change. */
const withinLimits: { [Cause in BlockCause]?: (task: LockedTask, change: Change) => boolean } = {
  breaker: (task, { to }) =>
    'failureLimit' in to && !task.failedForGood && task.consecutiveFailures < task.failureLimit,
  tool_loop: (_, { from, to }) => to.loopLimit === 0 || (to.loopLimit ?? 0) > (from.loopLimit || Infinity),
  attempt_budget: (task) => task.budgetUsed < task.maxAttempts,
};

/** The setting that an attempt ran out of. Failures of that kind are forgiven when it is lengthened. */
const ranOutOf: Partial<Record<Outcome, 'leaseMs' | 'timeoutMs'>> = {
  lease_expired: 'leaseMs',
  timed_out: 'timeoutMs',
};

function forgives({ from, to }: Change, lastFailure: Outcome | undefined): boolean {
  const field = lastFailure && ranOutOf[lastFailure];
  return field !== undefined && field in to && (to[field] ?? Infinity) > (from[field] ?? Infinity);
}

async function lastFailures(tx: Tx, tasks: LockedTask[]): Promise<Map<string, Outcome>> {
  const failing = idsOf(tasks.filter((task) => task.fruitlessAttempts + task.consecutiveFailures > 0));
  const rows = await tx.db.$queryRaw<{ taskId: string; outcome: Outcome }[]>`
    SELECT DISTINCT ON ("taskId") "taskId", CASE WHEN "lateAt" IS NULL THEN outcome::text ELSE 'lease_expired' END AS outcome
    FROM attempt
    WHERE "taskId" = ANY(${failing}::text[]) AND (outcome IN ('failed', 'timed_out', 'lease_expired') OR "lateAt" IS NOT NULL)
    ORDER BY "taskId", number DESC`;
  return new Map(rows.map(({ taskId, outcome }) => [taskId, outcome]));
}

/**
 * Gives running attempts their task's saved timeout, and its lease if that is longer. A daemon counts on the lease that
 * its claim named, so a shorter one waits for the next attempt. Answers with the leases as they were.
 */
async function adjustRunning(tx: Tx, tasks: LockedTask[]) {
  const rows = await tx.db.$queryRaw<{ taskId: string; id: string; leaseMs: number }[]>`
    UPDATE attempt a SET "timeoutAt" = a."startedAt" + (t."timeoutMs" + a."askedMs") * interval '1 ms',
      "leaseMs" = greatest(a."leaseMs", t."leaseMs"),
      "leaseExpiresAt" = a."leaseExpiresAt" + greatest(0, t."leaseMs" - a."leaseMs") * interval '1 ms'
    FROM task t, attempt former
    WHERE t.id = ANY(${idsOf(tasks)}::text[]) AND a."taskId" = t.id AND a.outcome IS NULL AND former.id = a.id
    RETURNING a."taskId", a.id, former."leaseMs"`;
  return new Map(rows.map(({ taskId, ...attempt }) => [taskId, attempt]));
}

function effectOnAttempt(task: LockedTask, { from, to }: Change, now: Date): string | false {
  if (task.state !== 'running') return false;
  if (to.timeoutMs && task.stateSince.getTime() + to.timeoutMs <= now.getTime())
    return 'Its attempt has run longer than that, and will be timed out.';
  return (to.leaseMs ?? 0) < (from.leaseMs ?? 0) && 'Its running attempt keeps the lease that it has.';
}

export const adjustTasks: Rule<LockedTask, Adjusted> = {
  whyNot: (task, request) =>
    request.concurrencyLimit !== undefined && task.concurrencyKey === null
      ? 'It has no concurrency key.'
      : whyNotAdjust('task', task, request),

  async apply(tx, tasks, request) {
    const failures = await lastFailures(tx, tasks);
    const items = tasks.map((task) => {
      const [{ blockCause }, before] = [task, formerStateOf(task)];
      const memo: Adjusted = applyAdjustment(task, request);
      const forgiven = forgives(memo, failures.get(task.id));
      if (forgiven) Object.assign(task, zeroCounters, { notBefore: null });
      const released =
        (forgiven && blockCause === 'breaker') || (blockCause && withinLimits[blockCause]?.(task, memo));
      if (released) liftBlock(task);
      if (forgiven || released) memo.former = before;
      return { task, memo, state: task.state };
    });
    // A lowered budget can block a task, as a raised one can release it.
    const resting = items.filter(
      ({ task }) => task.state !== 'running' && !isFinished(task) && !task.blockCause,
    );
    for (const { task, memo } of resting) {
      if (task.budgetUsed >= task.maxAttempts) memo.former ??= formerStateOf(task);
    }
    await settleTasks(
      tx,
      resting.map(({ task }) => task),
    );
    await saveAdjustedTasks(tx, tasks);
    if (request.concurrencyLimit !== undefined) await announceKeys(tx, tasks);
    const running = await adjustRunning(tx, tasks);

    return items.map(({ task, memo, state }) => {
      const moved = (task.state !== state || memo.former?.block) && `It is ${describeState(task)}.`;
      const detail = [describeChange(memo), moved, effectOnAttempt(task, memo, tx.now)];
      return { detail: detail.filter(Boolean).join(' '), memo: { ...memo, running: running.get(task.id) } };
    });
  },

  async undo(tx, items, at) {
    const reverted = items.filter(({ row, memo }) => !whyNotRevert(row, memo));
    const toPutBack: { row: LockedTask; memo: FormerTask }[] = [];
    const effects = items.map(({ row: task, memo }): Effect => {
      const skipReason = whyNotRevert(task, memo);
      if (skipReason) return skip(skipReason);
      const change = applyAdjustment(task, memo.from);
      const { former } = memo;
      const blockedAnew = task.blockedAt && task.blockedAt > at && `It is now ${describeState(task)}.`;
      const tooLate = former && (whyTooLate(task, former) ?? blockedAnew);
      if (former && !tooLate) {
        Object.assign(task, former.counters);
        if (task.state !== 'running') toPutBack.push({ row: task, memo: former });
      }
      const ending = change.to.timeoutMs && effectOnAttempt(task, { from: {}, to: change.to }, tx.now);
      return {
        detail: [describeChange(change), ending].filter(Boolean).join(' '),
        differences: tooLate ? [tooLate] : [],
      };
    });
    const tasks = reverted.map(({ row }) => row);
    await saveAdjustedTasks(tx, tasks);
    await putBack(tx, toPutBack);
    await announceKeys(tx, tasks);
    await adjustRunning(tx, tasks);
    const leases = reverted.flatMap(({ memo }) => memo.running ?? []);
    await tx.db.$executeRaw`
      UPDATE attempt a SET "leaseMs" = former."leaseMs" FROM ${rowsOf('attempt', leases)} former
      WHERE a.id = former.id AND a.outcome IS NULL`;
    return effects;
  },
};
