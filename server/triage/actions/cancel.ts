import { revokeAttempts } from '../../engine/transitions/end-attempts';
import { afterFinishing } from '../../engine/transitions/finish-tasks';
import { moveTask } from '../../engine/transitions/move-task';
import { askedBy } from '../../engine/transitions/questions';
import { lockDependents, resettleTasks } from '../../engine/transitions/settle-tasks';
import { type LockedSignal, lockOpenSignals, lockSignals } from '../../engine/transitions/signal-rows';
import { type LockedTask, lockTasks, saveTasks } from '../../engine/transitions/task-rows';
import { causeIsGone } from '../../model/settle';
import { plural } from '../../model/text';
import { Prisma } from '../../platform/generated/client';
import { byId, groupBy, idsOf } from '../../platform/group';
import { cancelSignals, type FormerSignal, formerSignals, reopenAlong } from './cancel-signals';
import { type FormerTask, formerTask, movedOn, putBack, restoredTask } from './put-back';
import { type Rule, sameTime } from './rule';
import { loadWaiters, restoreWaiters, type Waiters } from './waiters';

interface Cancelled extends FormerTask {
  waiters?: Waiters;
  /** Its open signals, by id, which were cancelled with it. */
  signals?: Record<string, FormerSignal | undefined>;
}

/** What ends with these tasks, and comes back with them. What ends with a revoked attempt does not come back. */
const sentTo = (tasks: LockedTask[]) =>
  Prisma.sql`((s."toTaskId" = ANY(${idsOf(tasks)}::text[]) AND s."attemptId" IS NULL)
    OR ${askedBy(tasks.filter(({ state }) => state === 'blocked'))})`;

const taskOf = ({ toTaskId, fromTaskId }: LockedSignal) => toTaskId ?? fromTaskId;

const task: Rule<LockedTask, Cancelled> = {
  async apply(tx, tasks, { reason }) {
    const waitersOf = await loadWaiters(tx, 'task', idsOf(tasks));
    const open = await lockOpenSignals(tx, sentTo(tasks));
    const [former, inboxes] = [await formerSignals(tx, open), groupBy(open, taskOf)];
    const effects = tasks.map((task) => {
      const inbox = inboxes.get(task.id) ?? [];
      const revoked = task.state === 'running' ? ', with its attempt revoked' : '';
      const sent = inbox.filter(({ toPeople }) => !toPeople);
      const ended = sent.length > 0 ? ` That ends ${plural(sent.length, 'signal')} to it.` : '';
      const signals = Object.fromEntries(inbox.map(({ id }) => [id, former[id]]));
      return {
        detail: `Cancelled${revoked}.${ended}`,
        memo: { ...formerTask(task), waiters: waitersOf(task.id), signals },
      };
    });
    await revokeAttempts(tx, tasks, `${tx.actor} cancelled the task: ${reason}`);
    for (const task of tasks) moveTask(tx, task, { state: 'cancelled' });
    await saveTasks(tx, tasks);
    await afterFinishing(tx, tasks, 'cancelled');
    return effects;
  },

  async undo(tx, items, at) {
    const restored = items.filter(({ row }) => row.state === 'cancelled' && sameTime(row.stateSince, at));
    const tasks = restored.map(({ row }) => row);
    // All leave `cancelled` first, or one that depends on another would be blocked again for its cancelled dependency.
    await tx.db.$executeRaw`UPDATE task SET state = 'waiting' WHERE id = ANY(${idsOf(tasks)}::text[])`;
    await putBack(tx, restored);
    await resettleTasks(tx, await lockDependents(tx, tasks), causeIsGone);

    const ended = await lockSignals(
      tx,
      Prisma.sql`${sentTo(tasks)} AND s.state = 'cancelled' AND s."endedAt" >= ${at}::timestamptz`,
    );
    const inboxes = groupBy(ended, taskOf);
    const memos = Object.fromEntries(restored.flatMap(({ memo }) => Object.entries(memo.signals ?? {})));
    const outcomeOf = await reopenAlong(tx, ended, memos);
    const differencesOf = await restoreWaiters(
      tx,
      restored.map(({ memo }) => memo.waiters ?? {}),
    );

    // Read again, since one of the tasks may have waited for a signal to another.
    const settled = byId(await lockTasks(tx, idsOf(tasks)));
    return items.map(({ row, memo }) => {
      const task = settled.get(row.id);
      if (!task) return movedOn(row);
      const { detail, differences = [] } = restoredTask({ row: task, memo });
      const signals = outcomeOf(inboxes.get(task.id) ?? []);
      return {
        detail,
        differences: [...differences, ...signals.differences, ...differencesOf(memo.waiters ?? {})],
        sideEffects: signals.sideEffects,
      };
    });
  },
};

export const cancel = { task, signal: cancelSignals };
