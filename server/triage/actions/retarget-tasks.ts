import { revokeAttempts } from '../../engine/transitions/end-attempts';
import { announce } from '../../engine/transitions/move-task';
import { settleTasks } from '../../engine/transitions/settle-tasks';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import { invalid } from '../../model/errors';
import type { Address } from '../../model/signal';
import type { Tx } from '../../platform/transaction';
import { attemptStaysRevoked, whyTooLate } from './put-back';
import { type Effect, type Rule, skip } from './rule';

type Place = Pick<LockedTask, 'queue' | 'daemonName'>;

export interface TaskMove {
  from: Place;
  to: Place;
  attemptCount: number;
  revoked?: boolean;
  /** It was on trial, which moving it ended. */
  trial?: boolean;
}

const placeOf = ({ queue, daemonName }: Place): Place => ({ queue, daemonName });
const samePlace = (a: Place, b: Place) => a.queue === b.queue && a.daemonName === b.daemonName;
const describe = ({ queue, daemonName }: Place) =>
  `in queue ${queue}${daemonName ? `, pinned to ${daemonName}` : ''}`;

async function destination(tx: Tx, to: Address | undefined): Promise<(task: LockedTask) => Place> {
  if (!to || 'taskId' in to) throw invalid('to', 'A task goes to a queue or a daemon');
  if ('queue' in to) return () => ({ queue: to.queue, daemonName: null });
  const daemon = await tx.db.daemon.findFirst({
    where: {
      sourceId: null,
      ...('daemonId' in to ? { id: to.daemonId } : { name: to.daemonName, supersededAt: null }),
    },
  });
  const daemonName = 'daemonName' in to ? to.daemonName : daemon?.name;
  if (!daemonName) throw invalid('to.daemonId', 'There is no such daemon');
  // A daemon claims only from its own queues, so a pin alone could leave the task with nobody.
  return ({ queue }) => ({
    daemonName,
    queue: daemon?.queues.includes(queue) ? queue : (daemon?.queues[0] ?? queue),
  });
}

function place(tx: Tx, task: LockedTask, to: Place): void {
  announce(tx, Object.assign(task, to, { trial: false }));
}

export const retargetTasks = {
  async apply(tx, tasks, { to: address, reason }) {
    const destinationOf = await destination(tx, address);
    const running = new Set(tasks.filter(({ state }) => state === 'running'));
    await revokeAttempts(tx, tasks, `${tx.actor} re-targeted the task: ${reason}`);

    const moved: LockedTask[] = [];
    const effects = tasks.map((task): Effect<TaskMove> => {
      const [from, to] = [placeOf(task), destinationOf(task)];
      // Re-targeting a running task to its own queue is how an operator revokes a hung attempt, so that is not skipped.
      if (samePlace(from, to) && !running.has(task)) return skip(`It is already ${describe(to)}.`);
      const { attemptCount, trial } = task;
      place(tx, task, to);
      moved.push(task);
      const detail = `Now ${describe(to)}${running.has(task) ? ', with its attempt revoked' : ''}.`;
      return { detail, memo: { from, to, attemptCount, revoked: running.has(task), trial } };
    });
    await settleTasks(tx, [...running]);
    await saveTasks(tx, moved);
    return effects;
  },

  async undo(tx, items) {
    const moved: LockedTask[] = [];
    const effects = items.map(({ row: task, memo }): Effect => {
      const skipReason =
        whyTooLate(task, memo) ?? (!samePlace(task, memo.to) && `It has moved on, and is ${describe(task)}.`);
      if (skipReason) return skip(skipReason);
      place(tx, task, memo.from);
      moved.push(task);
      return {
        detail: `Back ${describe(task)}.`,
        differences: [
          ...(memo.revoked ? [attemptStaysRevoked] : []),
          ...(memo.trial ? ['Its trial has ended.'] : []),
        ],
      };
    });
    await saveTasks(tx, moved);
    return effects;
  },
} satisfies Rule<LockedTask, TaskMove>;
