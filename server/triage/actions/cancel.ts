import { revokeAttempts } from '../../engine/transitions/end-attempts';
import { endSignals } from '../../engine/transitions/end-signals';
import { afterFinishing } from '../../engine/transitions/finish-tasks';
import { moveTask } from '../../engine/transitions/move-task';
import { lockDependents, resettleTasks } from '../../engine/transitions/settle-tasks';
import type { LockedSignal } from '../../engine/transitions/signal-rows';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import { idsOf } from '../../platform/group';
import { blockOf, type FormerBlock, putBack, describeState } from './put-back';
import { type Rule, sameTime, skip } from './rule';

const task: Rule<LockedTask, FormerBlock> = {
  async apply(tx, tasks, { reason }) {
    const effects = tasks.map((task) => ({
      detail: task.state === 'running' ? 'Cancelled, with its attempt revoked.' : 'Cancelled.',
      memo: blockOf(task),
    }));
    await revokeAttempts(tx, tasks, `${tx.actor} cancelled the task: ${reason}`);
    for (const task of tasks) moveTask(tx, task, { state: 'cancelled' });
    await saveTasks(tx, tasks);
    await afterFinishing(tx, tasks, 'cancelled');
    return effects;
  },

  async undo(tx, items, at) {
    const restored = new Set(
      items.filter(({ row }) => row.state === 'cancelled' && sameTime(row.stateSince, at)),
    );
    const tasks = [...restored].map(({ row }) => row);
    // All leave `cancelled` first, or one that depends on another would be blocked again for its cancelled dependency.
    await tx.db.$executeRaw`UPDATE task SET state = 'waiting' WHERE id = ANY(${idsOf(tasks)}::text[])`;
    await putBack(tx, [...restored]);
    await resettleTasks(
      tx,
      await lockDependents(tx, tasks),
      ({ blockCause }, holds) => blockCause === 'dependency_cancelled' && holds.cancelledDependency === null,
    );
    return items.map((item) =>
      restored.has(item)
        ? { detail: `Now ${describeState(item.row)}.` }
        : skip(`It has moved on, and is ${describeState(item.row)}.`),
    );
  },
};

const signal: Rule<LockedSignal> = {
  async apply(tx, signals) {
    await endSignals(tx, signals, 'cancelled');
    return signals.map(() => ({ detail: 'Cancelled.' }));
  },
};

export const cancel = { task, signal };
