import { faultOf, quoted, times } from '../../../model/words';
import { cancel, unblock } from '../proposals';
import { byTask } from '../rule';
import type { OpenTask } from '../snapshot';
import { listed, named } from '../words';

const errorOf = ({ sourceId, lastError, blockReason }: OpenTask) =>
  sourceId ? blockReason : (lastError ?? blockReason);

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
        fixUps.length > 0 && `It gets one more try when ${listed(fixUps)} is done.`,
        first.fruitlessAttempts > Math.max(failures, thresholds.crashLoopAttempts) &&
          `Releasing ${quoted(first.title)} has not helped: ${first.fruitlessAttempts} attempts in a row gave no result.`,
      ],
      remedies: [...unblock(tasks), cancel(tasks)],
    };
  },
);
