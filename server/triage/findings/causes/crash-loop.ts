import { limits } from '../../../model/limits';
import { duration, plural } from '../../../model/text';
import { faultOf, quoted } from '../../../model/words';
import type { AttemptRow } from '../open-work';
import { cancel, hold, unblock } from '../proposals';
import { byTask, earliest, firstOf, sum } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { agree, named } from '../words';
import { spawnChain } from './spawn-chain';

/** Longer than any back-off. */
const quietMs = 1.5 * limits.retryDelayMs;
const provenMs = 5 * 60_000;

const between = (from: Date, to: Date | null) => (to ?? from).getTime() - from.getTime();
const lengthMs = ({ startedAt, endedAt }: AttemptRow) => between(startedAt, endedAt);
const pausesMs = (ended: AttemptRow[]) =>
  ended
    .slice(0, -1)
    .map(({ endedAt, startedAt }, at) => between(endedAt ?? startedAt, ended[at + 1]?.startedAt ?? null));

/**
 * Whether the task is still looping, judged by the timing of its attempts, since at any instant its state can look
 * healthy.
 */
function stillCycles(task: OpenTask, { now, source, pauseOf }: Snapshot): boolean {
  const { attempt, ended, state, external } = task;
  if (attempt) {
    const workedMs = between(attempt.startedAt, attempt.progressAt);
    return workedMs <= Math.max(provenMs, 2 * Math.max(...ended.map(lengthMs)));
  }
  if (state === 'blocked' ? !external?.bounces : task.ahead.length > 0 || task.wait) return false;
  if (pauseOf.has(task.queue) || external?.guard?.until === null) return false;
  if (task.dueAt > now) return true;

  // A snapshot cannot tell what happened after its last event.
  const knownUntil = source && source.asOf < now ? source.asOf : now;
  const idleMs = between(ended.at(-1)?.endedAt ?? task.stateSince, knownUntil);
  const usualMs = Math.max(0, ...pausesMs(ended));
  // A blocked task counts only if it is usually unblocked quickly. One that a person answers every few hours is not
  // looping.
  return state === 'blocked'
    ? idleMs <= quietMs && usualMs <= 4 * quietMs
    : idleMs <= Math.max(quietMs, 2 * usualMs);
}

const lastOutcome = ({ ended }: OpenTask) => ended.at(-1)?.outcome?.replace('_', ' ') ?? 'no result';

const cycling = byTask(
  (task, snapshot) =>
    task.fruitlessAttempts >= snapshot.thresholds.crashLoopAttempts && stillCycles(task, snapshot)
      ? `cycling ${snapshot.signature(task.lastError)}`
      : undefined,
  (tasks) => {
    const [first] = tasks;
    const attempts = plural(
      sum(tasks, (task) => task.fruitlessAttempts),
      'attempt',
    );
    const periodMs = ({ ended: [oldest, ...others] }: OpenTask) =>
      oldest ? between(oldest.startedAt, others.at(-1)?.startedAt ?? null) / Math.max(1, others.length) : 0;
    return {
      summary: `${named(tasks)} ${agree(tasks, 'is', 'are')} in a loop, ${attempts} without a result: ${faultOf(first.lastError) || lastOutcome(first)}`,
      evidence: [
        `${quoted(first.title)} has started again about every ${duration(periodMs(first))}, ${first.fruitlessAttempts.toLocaleString('en')} times in a row.`,
        first.consecutiveFailures === 0 && 'Its failure count stays at 0, so the breaker will not stop it.',
      ],
      since: earliest(tasks, (task) => task.loopSince ?? task.stateSince),
      burnsMoney: true,
      remedies: [hold(tasks), cancel(tasks)],
    };
  },
);

const outOfAttempts = byTask(
  (task, { signature }) =>
    task.blockCause === 'attempt_budget' ? `attempts ${signature(task.lastError)}` : undefined,
  (tasks) => ({
    summary: `${named(tasks)} used up ${agree(tasks, `all ${plural(tasks[0].budgetUsed, 'attempt')}`, 'their attempts')} without finishing`,
    evidence: [
      tasks[0].lastError && `The last error: ${faultOf(tasks[0].lastError)}`,
      'Unblocking gives a whole new budget.',
    ],
    burnsMoney: true,
    remedies: [...unblock(tasks), cancel(tasks)],
  }),
);

const outOfDescendants = byTask(
  (task) => (task.blockCause === 'spawn_budget' ? `descendants of ${task.rootId}` : undefined),
  (tasks, { taskById }) => {
    const root = taskById.get(tasks[0].rootId ?? '');
    return {
      summary: `${root ? quoted(root.title) : 'One task'} has led to over ${plural(limits.descendants, 'other')}, so ${named(tasks)} started blocked`,
      evidence: [
        'Tasks that go on creating tasks are usually a loop.',
        `The first of them is ${tasks[0].rootId}.`,
      ],
      burnsMoney: true,
      remedies: [cancel(tasks), ...unblock(tasks)],
    };
  },
);

export const crashLoop = firstOf(spawnChain, cycling, outOfAttempts, outOfDescendants);
