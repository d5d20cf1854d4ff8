import { faultOf, quoted, times } from '../../../model/words';
import { cancel, roundUpMs, unblock } from '../proposals';
import { byTask, type Proposal } from '../rule';
import type { OpenTask } from '../snapshot';
import { listed, named } from '../words';

const errorOf = ({ sourceId, lastError, blockReason }: OpenTask) =>
  sourceId ? blockReason : (lastError ?? blockReason);

/** Unblocking a task that timed out would only time it out again. */
function lengthenTimeout(tasks: OpenTask[]): Proposal[] {
  if (!tasks.every((task) => task.timeoutMs !== null && errorOf(task)?.startsWith('Timed out after')))
    return [];
  const timeoutMs = roundUpMs(2 * tasks.reduce((most, task) => Math.max(most, task.timeoutMs ?? 0), 0));
  return [{ label: 'Lengthen the timeout', on: 'task', action: { type: 'adjust', timeoutMs } }];
}

export const breakerOpen = byTask(
  (task, { signature }) => (task.blockCause === 'breaker' ? signature(errorOf(task)) : undefined),
  (tasks, { thresholds }) => {
    const [first] = tasks;
    const failures = Math.max(1, first.consecutiveFailures);
    const how = tasks.length === 1 ? `failed ${times(failures)}` : 'failed with one error';
    const fixUps = tasks.length === 1 ? first.dependencies.map(({ title }) => quoted(title)) : [];
    return {
      summary: `${named(tasks)} ${how}: ${faultOf(errorOf(first))}`,
      error: errorOf(first),
      evidence: [
        first.deaths >= failures &&
          first.deaths > 1 &&
          `The daemon that ran ${quoted(first.title)} went silent each time, so the task may be what kills it.`,
        fixUps.length > 0 && `It gets one more try when ${listed(fixUps)} is done.`,
        first.fruitlessAttempts > Math.max(failures, thresholds.crashLoopAttempts) &&
          `Releasing ${quoted(first.title)} has not helped: ${first.fruitlessAttempts} attempts in a row gave no result.`,
      ],
      remedies: [...unblock(tasks), ...lengthenTimeout(tasks), cancel(tasks)],
    };
  },
);
