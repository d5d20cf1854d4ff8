import { quoted } from '../../../model/words';
import { cancel } from '../proposals';
import { byTask } from '../rule';
import { agree, named } from '../words';

export const dependencyCancelled = byTask(
  (task) => (task.blockCause === 'dependency_cancelled' ? (task.cancelledDependency?.id ?? '') : undefined),
  (tasks) => {
    const title = tasks[0].cancelledDependency?.title;
    return {
      summary: `${named(tasks)} ${agree(tasks, 'depends', 'depend')} on ${title ? quoted(title) : 'a task'}, which was cancelled`,
      evidence: ['A cancelled task never satisfies a dependency. Undoing the cancellation restores both.'],
      remedies: [{ label: 'Go on without it', on: 'task', action: { type: 'unblock' } }, cancel(tasks)],
    };
  },
);
