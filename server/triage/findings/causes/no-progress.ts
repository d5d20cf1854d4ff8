import { shortLine } from '../../../model/words';
import { addressOf } from '../eligibility';
import { requeue } from '../proposals';
import { byTask, earliest } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { age, ago, agree, named } from '../words';

const quietSince = ({ attempt, stateSince }: OpenTask) =>
  attempt?.progressAt ?? attempt?.startedAt ?? stateSince;

export function lastProgress(task: OpenTask, snapshot: Snapshot): string {
  const { progressAt, progressNote } = task.attempt ?? {};
  if (!progressAt) return `It has reported no progress since it started, ${ago(snapshot, quietSince(task))}.`;
  return `It last made progress ${ago(snapshot, progressAt)}${progressNote ? `: ${shortLine(progressNote)}` : '.'}`;
}

export const noProgress = byTask(
  (task, { ageMs, thresholds }) =>
    task.attempt && ageMs(quietSince(task)) > thresholds.noProgressMs
      ? `${task.attempt.daemonName} ${addressOf(task)}`
      : undefined,
  (tasks, snapshot) => {
    const [first] = tasks;
    const since = earliest(tasks, quietSince);
    return {
      summary: `${named(tasks)} ${agree(tasks, 'has', 'have')} shown no progress for ${age(snapshot, since)}, although ${first.attempt?.daemonName ?? 'the daemon'} is alive`,
      evidence: [lastProgress(first, snapshot)],
      since,
      remedies: [requeue(first), { label: 'Poke', on: 'task', action: { type: 'poke' } }],
    };
  },
);
