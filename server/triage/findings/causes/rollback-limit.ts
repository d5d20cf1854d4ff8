import { plural } from '../../../model/text';
import { shortLine } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { cancel, unblock } from '../proposals';
import { byTask } from '../rule';
import type { OpenTask } from '../snapshot';
import { agree, listed, named } from '../words';

const lastDetail = ({ rollbacks, blockReason }: OpenTask) => rollbacks.at(-1)?.detail ?? blockReason;

export const rollbackLimit = byTask(
  (task, { signature }) =>
    task.blockCause === 'rollback_limit' || task.external?.rollbackLimitReached
      ? signature(lastDetail(task))
      : undefined,
  (tasks) => {
    const causes = groupBy(
      tasks.flatMap(({ rollbacks }) => rollbacks),
      ({ cause }) => cause.replace('_', ' '),
    );
    const counts = [...causes].map(([cause, all]) => plural(all.length, `${cause} rollback`));
    return {
      summary: `${named(tasks)} rolled back until ${agree(tasks, 'it', 'they')} hit the limit: ${shortLine(lastDetail(tasks[0]))}`,
      evidence: [
        counts.length > 0 && `${listed(counts)} in the last ${agree(tasks, 'attempt', 'attempts')}.`,
      ],
      burnsMoney: true,
      remedies: [...unblock(tasks), cancel(tasks)],
      advice: {
        text: 'Read the discarded turns in the trace. The next attempt needs a fixed tool, or to be told what to avoid.',
        command: null,
      },
    };
  },
);
