import { revokeAttempts } from '../../engine/transitions/end-attempts';
import { moveTask } from '../../engine/transitions/move-task';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import { blocked } from '../../model/settle';
import { type FormerTask, formerTask, movedOn, putBack, restoredTask } from './put-back';
import { type Rule, sameTime } from './rule';

const task: Rule<LockedTask, FormerTask> = {
  whyNot: ({ blockCause }) => (blockCause === 'hold' ? 'It is already on hold.' : undefined),

  async apply(tx, tasks, { reason }) {
    const effects = tasks.map((task) => ({
      detail: task.state === 'running' ? 'On hold, with its attempt revoked.' : 'On hold.',
      memo: formerTask(task),
    }));
    await revokeAttempts(tx, tasks, `${tx.actor} put the task on hold: ${reason}`);
    for (const task of tasks) moveTask(tx, task, blocked('hold', reason));
    await saveTasks(tx, tasks);
    return effects;
  },

  async undo(tx, items, at) {
    const held = new Set(items.filter(({ row }) => row.blockCause === 'hold' && sameTime(row.blockedAt, at)));
    await putBack(tx, [...held]);
    return items.map((item) => (held.has(item) ? restoredTask(item) : movedOn(item.row)));
  },
};

export const hold = { task };
