import { addFeedback } from '../../engine/transitions/add-feedback';
import { lockDependents, renewDependentLinks } from '../../engine/transitions/dependents';
import { revokeAttempts } from '../../engine/transitions/end-attempts';
import { afterFinishing } from '../../engine/transitions/finish-tasks';
import { moveTask } from '../../engine/transitions/move-task';
import { questionAgain } from '../../engine/transitions/question-work';
import { resettleTasks, settleTasks } from '../../engine/transitions/settle-tasks';
import { retakeKeys } from '../../engine/transitions/task-keys';
import { type LockedTask, lockTasks, saveTasks } from '../../engine/transitions/task-rows';
import { causeIsGone } from '../../model/settle';
import { nameIn } from '../../model/queue-limit';
import { quoted } from '../../model/words';
import { byId, groupBy, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import {
  describeState,
  type FormerTask,
  formerTask,
  restoredTask,
  whyBlockedAnew,
  whyTooLate,
} from './put-back';
import { type Rule, sameTime, skip, timeOf, type UndoItem } from './rule';
import { endBackOff } from './unblock';

/** What a task starts from when it runs again. */
const fresh = {
  resultAttemptId: null,
  review: null,
  questioned: false,
  questionedBy: null,
  consecutiveFailures: 0,
  budgetUsed: 0,
  fruitlessAttempts: 0,
  failedForGood: false,
};
type Fields = Pick<LockedTask, keyof typeof fresh>;

interface Rerun extends FormerTask {
  attemptCount: number;
  feedbackId: string;
  fields: Fields;
  /** The dependents that had to wait for it again, as they were. */
  deferred: Record<string, FormerTask['was']>;
}

const fieldsOf = (task: LockedTask) =>
  Object.fromEntries(Object.keys(fresh).map((name) => [name, task[name as keyof Fields]])) as Fields;

/** Makes the other dependents of these tasks wait for them. Returns those that moved, by one task that they wait for. */
async function deferDependents(tx: Tx, tasks: LockedTask[]) {
  const rerun = byId(tasks);
  const others = (await lockDependents(tx, tasks)).filter(({ id }) => !rerun.has(id));
  const before = new Map(others.map((task) => [task.id, formerTask(task).was]));
  await resettleTasks(tx, others, causeIsGone);
  const moved = others.filter(({ id, state }) => state !== before.get(id)?.state);
  const links = await tx.db.$queryRaw<{ id: string; aheadId: string }[]>`
    SELECT "taskId" AS id, min("dependsOnId") AS "aheadId" FROM dependency
    WHERE "taskId" = ANY(${idsOf(moved)}::text[]) AND "dependsOnId" IN (SELECT unnest(${idsOf(tasks)}::text[])) GROUP BY 1`;
  const linksOf = groupBy(links, ({ aheadId }) => aheadId);
  return (taskId: string) =>
    Object.fromEntries(linksOf.get(taskId)?.map(({ id }) => [id, before.get(id)]) ?? []);
}

/** Gives finished tasks their end back, with their results and verdicts. */
async function finishAgain(tx: Tx, items: UndoItem<LockedTask, Rerun>[]): Promise<void> {
  for (const {
    row: task,
    memo: { was, fields },
  } of items) {
    if (!was) continue;
    moveTask(tx, task, { state: was.state === 'done' ? 'done' : 'cancelled' });
    if (fields.resultAttemptId)
      tx.record({ kind: 'task.restored', data: { attemptId: fields.resultAttemptId } }, { task });
    Object.assign(task, fields, {
      stateSince: new Date(was.since),
      notBefore: timeOf(was.notBefore),
      trial: false,
    });
  }
  const tasks = items.map(({ row }) => row);
  await saveTasks(tx, tasks);
  await afterFinishing(tx, tasks, 'restored');
}

/**
 * Restores `stateSince` on dependents that are back in their former state. Returns a function that describes the
 * others.
 */
async function restoreDeferred(tx: Tx, memos: Rerun[]): Promise<(memo: Rerun, queue: string) => string[]> {
  const before = new Map(memos.flatMap(({ deferred }) => Object.entries(deferred)));
  const [restored, changed] = [[] as LockedTask[], new Map<string, LockedTask>()];
  for (const task of await lockTasks(tx, [...before.keys()])) {
    const was = before.get(task.id);
    if (was?.state !== task.state) {
      changed.set(task.id, task);
    } else if (sameTime(task.stateSince, tx.now)) {
      const since = new Date(was.since);
      restored.push({ ...task, stateSince: since, blockedAt: task.blockedAt && since });
    }
  }
  await saveTasks(tx, restored);
  return ({ deferred }, queue) =>
    Object.keys(deferred)
      .flatMap((id) => changed.get(id) ?? [])
      .map(
        (task) =>
          `${quoted(nameIn(queue, task))} was ${before.get(task.id)?.state}, and is now ${describeState(task)}.`,
      );
}

const task: Rule<LockedTask, Rerun> = {
  async apply(tx, all, { reason }) {
    const refused = await retakeKeys(tx, all);
    const tasks = all.filter(({ id }) => !refused.has(id));
    const reruns = tasks.map((task) => ({
      task,
      memo: {
        ...formerTask(task),
        attemptCount: task.attemptCount,
        feedbackId: tx.newId('feedback'),
        fields: fieldsOf(task),
      },
    }));
    await revokeAttempts(tx, tasks, `${tx.actor} had the task run again: ${reason}`);
    for (const task of tasks) {
      const attemptId = task.resultAttemptId;
      if (attemptId) tx.record({ kind: 'task.reopened', data: { attemptId } }, { task });
      // A request for changes stands until there is a new result, as it does when the reviewer reopens the task.
      Object.assign(task, fresh, task.review === 'request_changes' && { review: task.review });
      endBackOff(task);
    }
    await addFeedback(
      tx,
      reruns.map(({ task, memo }) => ({ id: memo.feedbackId, task, kind: 'rerun', text: reason })),
    );
    // All are unfinished before any is settled, so that each waits for those that it depends on.
    await tx.db.$executeRaw`
      UPDATE task SET state = 'waiting', "resultAttemptId" = NULL WHERE id = ANY(${idsOf(tasks)}::text[])`;
    await renewDependentLinks(tx, tasks);
    await settleTasks(tx, tasks);
    await saveTasks(tx, tasks);
    const deferredBy = await deferDependents(tx, tasks);

    const effects = new Map(
      reruns.map(({ task, memo }) => [
        task,
        {
          detail: `${memo.was?.state === 'running' ? 'It was running, so its attempt is revoked. ' : ''}Now ${describeState(task)}.`,
          memo: { ...memo, deferred: deferredBy(task.id) },
        },
      ]),
    );
    return all.map((task) => effects.get(task) ?? skip(refused.get(task.id) ?? ''));
  },

  async undo(tx, items, at) {
    const whyNot = new Map(
      items.map(({ row, memo }) => [row.id, whyTooLate(row, memo) ?? whyBlockedAnew(row, at)]),
    );
    const restored = items.filter(({ row }) => !whyNot.get(row.id));
    const memos = restored.map(({ memo }) => memo);
    await tx.db
      .$executeRaw`DELETE FROM feedback WHERE id = ANY(${memos.map((memo) => memo.feedbackId)}::text[])`;

    // Those that were running are made ready below, as dependents of those that were finished.
    const revoked = restored.filter(({ memo }) => memo.was?.state === 'running');
    await saveTasks(
      tx,
      revoked.map(({ row, memo }) => Object.assign(row, memo.fields)),
    );
    await finishAgain(
      tx,
      restored.filter(({ memo }) => memo.was?.state !== 'running'),
    );
    const differencesOf = await restoreDeferred(tx, memos);
    await questionAgain(tx, at);

    const now = byId(await lockTasks(tx, idsOf(restored.map(({ row }) => row))));
    return items.map(({ row: { id }, memo }) => {
      const row = now.get(id);
      if (!row) return skip(whyNot.get(id) ?? '');
      const { detail, differences = [] } = restoredTask({ row, memo });
      return { detail, differences: [...differences, ...differencesOf(memo, row.queue)] };
    });
  },
};

export const rerun = { task };
