import { awaitsApproval } from '../../engine/readers/task-filter';
import { addFeedback } from '../../engine/transitions/add-feedback';
import { settleTasks } from '../../engine/transitions/settle-tasks';
import { lockSignals } from '../../engine/transitions/signal-rows';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import { nameIn } from '../../model/queue-limit';
import { quoted } from '../../model/words';
import { Prisma } from '../../platform/generated/client';
import { groupBy, idsOf, inIdOrder } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import {
  describeState,
  type FormerTask,
  formerTask,
  putBack,
  relink,
  restoredTask,
  whyBlockedAnew,
  whyTooLate,
} from './put-back';
import { type Effect, type Rule, skip } from './rule';

interface Woken extends FormerTask {
  attemptCount: number;
  feedbackId: string;
  dependsOn: string[];
  optionalDependsOn: string[];
  waitIds: string[];
}

/** A wait or a dependency that was dropped, with the words for what the task now goes without. */
type Dropped = { taskId: string; id: string; what: string; optional?: boolean }[];

async function dropWaits(tx: Tx, taskIds: string[]): Promise<Dropped> {
  const rows = await tx.db.$queryRaw<{ taskId: string; id: string; kind: string | null }[]>`
    UPDATE wait SET state = 'dropped' WHERE "taskId" = ANY(${taskIds}::text[]) AND state = 'open'
    RETURNING "taskId", "attemptId" AS id, kind`;
  return inIdOrder(rows).map((row) => ({
    ...row,
    what: row.kind ? `the ${quoted(row.kind)} signal` : 'the acknowledgement',
  }));
}

async function dropDependencies(tx: Tx, taskIds: string[], without: string[]): Promise<Dropped> {
  const rows = await tx.db.$queryRaw<
    { taskId: string; taskQueue: string; id: string; title: string; queue: string; optional: boolean }[]
  >`
    DELETE FROM dependency d USING task p, task t
    WHERE d."taskId" = ANY(${taskIds}::text[]) AND t.id = d."taskId"
      AND p.id = d."dependsOnId" AND p.id = ANY(${without}::text[]) AND p.state <> 'done'
    RETURNING d."taskId", t.queue AS "taskQueue", p.id, p.title, p.queue, d.optional`;
  return inIdOrder(rows).map((row) => ({
    ...row,
    what: `the result of ${quoted(nameIn(row.taskQueue, row))}`,
  }));
}

/** Opens those of the waits again whose signal has not come meanwhile, and returns their ids. */
async function reopenWaits(tx: Tx, waitIds: string[]): Promise<Set<string>> {
  // Lock the signals, or an acknowledgement that commits now would find no open wait to end.
  await lockSignals(
    tx,
    Prisma.sql`s.id IN (SELECT "signalId" FROM wait WHERE "attemptId" = ANY(${waitIds}::text[]))`,
  );
  const rows = await tx.db.$queryRaw<{ id: string }[]>`
    UPDATE wait w SET state = 'open' WHERE "attemptId" = ANY(${waitIds}::text[]) AND CASE
      WHEN kind IS NULL THEN EXISTS (SELECT FROM signal WHERE id = w."signalId" AND "endedAt" IS NULL)
      ELSE NOT EXISTS (
        SELECT FROM signal s WHERE "toTaskId" = w."taskId" AND kind = w.kind AND ("endedAt" IS NULL OR state = 'acked')
          AND NOT EXISTS (SELECT FROM wait WHERE "signalId" = s.id AND kind IS NOT NULL)) END
    RETURNING "attemptId" AS id`;
  return new Set(idsOf(rows));
}

const task: Rule<LockedTask, Woken> = {
  async apply(tx, tasks, { reason, without }) {
    const droppedOf = groupBy(
      without ? await dropDependencies(tx, idsOf(tasks), without) : await dropWaits(tx, idsOf(tasks)),
      ({ taskId }) => taskId,
    );
    const woken = new Map(
      tasks.flatMap((task) => {
        const dropped = droppedOf.get(task.id);
        if (!dropped) return [];
        const memo = {
          ...formerTask(task),
          attemptCount: task.attemptCount,
          feedbackId: tx.newId('feedback'),
          dependsOn: without ? idsOf(dropped.filter(({ optional }) => !optional)) : [],
          optionalDependsOn: idsOf(dropped.filter(({ optional }) => optional)),
          waitIds: without ? [] : idsOf(dropped),
        };
        return [[task, { memo, missing: dropped.map(({ what }) => what).join(' and ') }]];
      }),
    );
    await addFeedback(
      tx,
      [...woken].map(([task, { memo }]) => ({
        id: memo.feedbackId,
        task,
        kind: 'wake',
        // Say that the wait was skipped, or the agent may assume that it got the approval it waited for.
        text: `You are running without ${without ? "a dependency's result" : 'the signal or acknowledgement that you waited for'}. ${reason}`,
      })),
    );
    await settleTasks(tx, [...woken.keys()]);
    await saveTasks(tx, [...woken.keys()]);
    const unapproved = await tx.db.$queryRaw<{ id: string }[]>`
      SELECT d."taskId" AS id FROM dependency d JOIN task p ON p.id = d."dependsOnId"
      WHERE d."taskId" = ANY(${idsOf(tasks)}::text[]) AND ${awaitsApproval('p')}`;
    const awaitApproval = new Set(idsOf(unapproved));
    return tasks.map((task) => {
      const { memo, missing } = woken.get(task) ?? {};
      if (memo) return { detail: `Goes on without ${missing}. Now ${describeState(task)}.`, memo };
      if (awaitApproval.has(task.id))
        return skip('It waits for a result to be approved, which only a verdict can do.');
      return skip(
        without ? 'It waits for none of those tasks.' : 'It waits for its dependencies, not for a signal.',
      );
    });
  },

  async undo(tx, items, at) {
    const skipped = new Map<object, Effect>();
    for (const item of items) {
      const { row, memo } = item;
      const skipReason = whyTooLate(row, memo) ?? whyBlockedAnew(row, at) ?? (await relink(tx, row, memo));
      if (skipReason) skipped.set(item, skip(skipReason));
    }
    const left = () => items.filter((item) => !skipped.has(item));
    const reopened = await reopenWaits(
      tx,
      left().flatMap(({ memo }) => memo.waitIds),
    );
    for (const item of left())
      if (!item.memo.waitIds.every((id) => reopened.has(id)))
        skipped.set(item, skip('Its wait would be over by now.'));

    const feedbackIds = left().map(({ memo }) => memo.feedbackId);
    await tx.db.$executeRaw`DELETE FROM feedback WHERE id = ANY(${feedbackIds}::text[])`;
    await putBack(tx, left());
    return items.map((item) => skipped.get(item) ?? restoredTask(item));
  },
};

export const wake = { task };
