import { lockDependents } from '../../engine/transitions/dependents';
import { revokeAttempts } from '../../engine/transitions/end-attempts';
import { afterFinishing } from '../../engine/transitions/finish-tasks';
import { moveTask } from '../../engine/transitions/move-task';
import { resettleTasks } from '../../engine/transitions/settle-tasks';
import { type LockedTask, lockTasks, saveTasks } from '../../engine/transitions/task-rows';
import { causeIsGone } from '../../model/settle';
import { excerpt, jsonBytes } from '../../model/text';
import { insertAll } from '../../platform/database';
import { byId, idsOf } from '../../platform/group';
import { acrossQueues } from '../../platform/limit/across-queues';
import type { Tx } from '../../platform/transaction';
import { type Finished, prepareToFinish, reopen } from './finish-by-hand';
import { type FormerTask, formerTask, movedOn, putBack, restoredTask } from './put-back';
import { type Effect, type Rule, skip, type UndoItem } from './rule';

/** What a task says of a result that a person has supplied. */
const supplied = {
  review: null,
  questioned: false,
  questionedBy: null,
  consecutiveFailures: 0,
  lastError: null,
  notBefore: null,
  trial: false,
  lastDaemon: null,
  lastHost: null,
  lastVersion: null,
};
type Fields = Pick<LockedTask, Exclude<keyof typeof supplied, 'notBefore'>>;

interface Completed extends Finished {
  attemptId: string;
  fields: Fields;
  /** The blocked tasks that the action's results released. The first target keeps them for all. */
  released?: (FormerTask & { id: string })[];
}

const fieldsOf = (task: LockedTask) =>
  Object.fromEntries(
    Object.keys(supplied).flatMap((name) =>
      name === 'notBefore' ? [] : [[name, task[name as keyof Fields]]],
    ),
  ) as Fields;

/** The results that an attempt of another task has been given. */
async function usedAmong(tx: Tx, items: UndoItem<LockedTask, Completed>[]): Promise<Set<string>> {
  // Lock the dependents, or one could be claimed between this check and the undo.
  const dependents = await lockDependents(
    tx,
    items.map(({ row }) => row),
  );
  const rows = await acrossQueues(
    tx,
    () => tx.db.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT used ->> 'attemptId' AS id FROM attempt, jsonb_array_elements(given -> 'dependencies') used
    WHERE "taskId" = ANY(${idsOf(dependents)}::text[])`,
  );
  return new Set(idsOf(rows));
}

function takeBack({ row: task, memo }: UndoItem<LockedTask, Completed>): void {
  Object.assign(task, memo.fields, { resultAttemptId: null, attemptCount: task.attemptCount - 1 });
}

/** A task that had ended with its permanent failure goes back to that. */
async function cancelAgain(tx: Tx, items: UndoItem<LockedTask, Completed>[]): Promise<Map<string, Effect>> {
  for (const item of items) {
    takeBack(item);
    moveTask(tx, item.row, { state: 'cancelled' });
    item.row.stateSince = new Date(item.memo.was?.since ?? tx.now);
  }
  const tasks = items.map(({ row }) => row);
  await saveTasks(tx, tasks);
  await afterFinishing(tx, tasks, 'restored');
  return new Map(items.map((item) => [item.row.id, restoredTask(item)]));
}

/** Gives their blocks back to the dependents that nothing but this undo has moved since. */
async function blockAgain(tx: Tx, released: NonNullable<Completed['released']>): Promise<void> {
  const memos = byId(released);
  const tasks = await lockTasks(tx, idsOf(released));
  await putBack(
    tx,
    tasks.flatMap((row) => {
      const memo = memos.get(row.id);
      return memo && (row.state === 'waiting' || row.blockCause === 'dependency_cancelled')
        ? { row, memo }
        : [];
    }),
  );
}

const task: Rule<LockedTask, Completed> = {
  async apply(tx, tasks, { reason, result = null }) {
    const prepared = (await prepareToFinish(tx, tasks, 'Done')).map(({ task, detail, memo }) => ({
      task,
      detail,
      memo: { ...memo, attemptId: tx.newId('attempt'), fields: fieldsOf(task) },
    }));
    await revokeAttempts(tx, tasks, `${tx.actor} supplied the result: ${reason}`);

    // A result always belongs to an attempt. This one has no daemon, and counts toward no limit.
    const attempts = prepared.map(({ task, memo: { attemptId } }) => {
      const number = ++task.attemptCount;
      Object.assign(task, supplied, { resultAttemptId: attemptId });
      moveTask(tx, task, { state: 'done' });
      tx.record({ kind: 'task.completed', data: { attemptId, number, result: excerpt(result) } }, { task });
      const times = { startedAt: tx.now, endedAt: tx.now, leaseExpiresAt: tx.now, leaseMs: 0 };
      const ending = { outcome: 'completed', result, resultBytes: jsonBytes(result), excused: true };
      return { id: attemptId, taskId: task.id, number, queue: task.queue, ...times, ...ending };
    });
    await insertAll(tx.db, 'attempt', attempts);
    await saveTasks(tx, tasks);
    const blocked = (await lockDependents(tx, tasks)).filter(({ state }) => state === 'blocked');
    const former = new Map(blocked.map((task) => [task.id, { id: task.id, ...formerTask(task) }]));
    await resettleTasks(tx, blocked, causeIsGone);
    await afterFinishing(tx, tasks, 'done');
    const released = (await lockTasks(tx, idsOf(blocked))).flatMap(({ id, state }) =>
      state === 'blocked' ? [] : (former.get(id) ?? []),
    );
    return prepared.map(({ detail, memo }, index) => ({
      detail,
      memo: index === 0 ? { ...memo, released } : memo,
    }));
  },

  async undo(tx, items, at) {
    const used = await usedAmong(tx, items);
    const unchanged = items.filter(
      ({ row, memo }) => row.resultAttemptId === memo.attemptId && !row.review && !used.has(memo.attemptId),
    );
    const wasCancelled = ({ memo }: (typeof items)[number]) => memo.was?.state === 'cancelled';
    const effects = new Map([
      ...(await cancelAgain(tx, unchanged.filter(wasCancelled))),
      ...(await reopen(
        tx,
        unchanged.filter((item) => !wasCancelled(item)),
        at,
        takeBack,
      )),
    ]);
    const gone = unchanged
      .filter(({ row }) => !effects.get(row.id)?.skipped)
      .map(({ memo }) => memo.attemptId);
    await tx.db.attempt.deleteMany({ where: { id: { in: gone } } });
    if (gone.length === items.length)
      await blockAgain(
        tx,
        items.flatMap(({ memo }) => memo.released ?? []),
      );
    return items.map(
      ({ row, memo }) =>
        effects.get(row.id) ??
        (used.has(memo.attemptId)
          ? skip('Another task has been given its result. Rerun it, with all that was built on it.')
          : movedOn(row)),
    );
  },
};

export const complete = { task };
