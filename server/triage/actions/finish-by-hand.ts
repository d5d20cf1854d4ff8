// What cancelling a task and completing it by hand have in common: all that it waited for ends, and an undo brings it back.
import { lockDependents, renewDependentLinks } from '../../engine/transitions/dependents';
import { askedBy } from '../../engine/transitions/questions';
import { resettleTasks } from '../../engine/transitions/settle-tasks';
import { type LockedSignal, lockOpenSignals, lockSignals } from '../../engine/transitions/signal-rows';
import { retakeKeys } from '../../engine/transitions/task-keys';
import { type LockedTask, lockTasks } from '../../engine/transitions/task-rows';
import { dropWaits, endOvertakenWaits, type FormerWait, restoreWaits } from '../../engine/transitions/waits';
import { causeIsGone } from '../../model/settle';
import { plural } from '../../model/text';
import { Prisma } from '../../platform/generated/client';
import { byId, groupBy, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { type FormerSignal, formerSignals, reopenAlong } from './cancel-signals';
import { type FormerTask, formerTask, putBack, restoredTask } from './put-back';
import { type Effect, skip, type UndoItem } from './rule';
import { loadWaiters, restoreWaiters, type Waiters } from './waiters';

export interface Finished extends FormerTask {
  waiters?: Waiters;
  waits?: FormerWait[];
  /** Its open signals, by id, which were cancelled with it. */
  signals?: Record<string, FormerSignal | undefined>;
}

/** What ends with these tasks, and comes back with them. What ends with a revoked attempt does not come back. */
const sentTo = (tasks: LockedTask[]) =>
  Prisma.sql`((s."toTaskId" = ANY(${idsOf(tasks)}::text[]) AND s."attemptId" IS NULL)
    OR ${askedBy(tasks.filter(({ state }) => state === 'blocked'))})`;

const taskOf = ({ toTaskId, fromTaskId }: LockedSignal) => toTaskId ?? fromTaskId;

/** Drops the waits of tasks that are about to be finished, and says of each what happens and what an undo needs. */
export async function prepareToFinish(tx: Tx, tasks: LockedTask[], verb: string) {
  const waitersOf = await loadWaiters(tx, 'task', idsOf(tasks));
  const open = await lockOpenSignals(tx, sentTo(tasks));
  const [former, inboxes] = [await formerSignals(tx, open), groupBy(open, taskOf)];
  const waitsOf = await dropWaits(tx, idsOf(tasks));
  return tasks.map((task) => {
    const inbox = inboxes.get(task.id) ?? [];
    const revoked = task.state === 'running' ? ', with its attempt revoked' : '';
    const sent = inbox.filter(({ toPeople }) => !toPeople);
    const ended = sent.length > 0 ? ` That ends ${plural(sent.length, 'signal')} to it.` : '';
    const signals = Object.fromEntries(inbox.map(({ id }) => [id, former[id]]));
    const memo: Finished = {
      ...formerTask(task),
      waiters: waitersOf(task.id),
      waits: waitsOf.get(task.id),
      signals,
    };
    return { task, detail: `${verb}${revoked}.${ended}`, memo };
  });
}

/** Puts back tasks that were finished `at`, and gives the effect on each by its id. `change` adds to the move. */
export async function reopen<Memo extends Finished>(
  tx: Tx,
  items: UndoItem<LockedTask, Memo>[],
  at: Date,
  change?: (item: UndoItem<LockedTask, Memo>) => void,
): Promise<Map<string, Effect>> {
  const refused = await retakeKeys(
    tx,
    items.map(({ row }) => row),
  );
  const restored = items.filter(({ row }) => !refused.has(row.id));
  const tasks = restored.map(({ row }) => row);
  const waits = restored.flatMap(({ memo }) => memo.waits ?? []);
  // All are unfinished first, or one that depends on another would be blocked again for its cancelled dependency.
  await tx.db.$executeRaw`
    UPDATE task SET state = 'waiting', "resultAttemptId" = NULL WHERE id = ANY(${idsOf(tasks)}::text[])`;
  await renewDependentLinks(tx, tasks);
  if (change) restored.forEach(change);
  await restoreWaits(tx, waits);
  await putBack(tx, restored);
  await resettleTasks(tx, await lockDependents(tx, tasks), causeIsGone);

  const ended = await lockSignals(
    tx,
    Prisma.sql`${sentTo(tasks)} AND s.state = 'cancelled' AND s."endedAt" >= ${at}::timestamptz`,
  );
  const inboxes = groupBy(ended, taskOf);
  const memos = Object.fromEntries(restored.flatMap(({ memo }) => Object.entries(memo.signals ?? {})));
  const outcomeOf = await reopenAlong(tx, ended, memos);
  await endOvertakenWaits(tx, waits);
  const differencesOf = await restoreWaiters(
    tx,
    restored.map(({ memo }) => memo.waiters ?? {}),
  );

  // Read again, since one of the tasks may have waited for a signal to another.
  const settled = byId(await lockTasks(tx, idsOf(tasks)));
  return new Map(
    items.map(({ row: { id }, memo }) => {
      const row = settled.get(id);
      if (!row) return [id, skip(refused.get(id) ?? '')];
      const { detail, differences = [] } = restoredTask({ row, memo });
      const signals = outcomeOf(inboxes.get(id) ?? []);
      const all = [...differences, ...signals.differences, ...differencesOf(memo.waiters ?? {}, row.queue)];
      return [id, { detail, differences: all, sideEffects: signals.sideEffects }];
    }),
  );
}
