import { loadQuestions } from '../../engine/readers/question';
import { endSignals } from '../../engine/transitions/end-signals';
import { askedBy } from '../../engine/transitions/questions';
import { recordAnswer } from '../../engine/transitions/record-answer';
import { lockOpenSignals, lockSignals } from '../../engine/transitions/signal-rows';
import type { LockedTask } from '../../engine/transitions/task-rows';
import type { Answer } from '../../model/question';
import { Prisma } from '../../platform/generated/client';
import { byId, groupBy, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { type FormerSignal, formerSignals, reopenAlong } from './cancel-signals';

/** By id. */
export type FormerQuestions = Record<string, FormerSignal | undefined>;

/**
 * Ends the open questions of tasks that are being unblocked, and tells by task how. An unblock chooses no option, so
 * its reason answers only a lone question that has none. Any other is withdrawn, and nothing is allowed.
 */
export async function endQuestions(tx: Tx, tasks: LockedTask[], reason: string) {
  const ended = new Map<string, { former: FormerQuestions; answer: Answer | undefined }>();
  const signals = await lockOpenSignals(tx, askedBy(tasks));
  if (signals.length === 0) return ended;
  const [former, taskOf] = [await formerSignals(tx, signals), byId(tasks)];
  const questions = byId(await loadQuestions(tx.db, { id: { in: idsOf(signals) } }));

  for (const [taskId, own] of groupBy(signals, ({ fromTaskId }) => fromTaskId ?? undefined)) {
    const question = questions.get(own[0].id);
    const answers =
      own.length === 1 && question?.options.length === 0 && taskOf.get(taskId)?.blockCause === 'question';
    const answer = answers
      ? await recordAnswer(tx, own[0], question, { option: null, text: reason })
      : undefined;
    if (!answer) await endSignals(tx, own, 'cancelled');
    ended.set(taskId, { former: Object.fromEntries(own.map(({ id }) => [id, former[id]])), answer });
  }
  return ended;
}

export async function askAgain(tx: Tx, memos: (FormerQuestions | undefined)[]): Promise<void> {
  const former = Object.fromEntries(memos.flatMap((memo) => Object.entries(memo ?? {})));
  const ids = Object.keys(former);
  if (ids.length === 0) return;
  await reopenAlong(tx, await lockSignals(tx, Prisma.sql`s.id = ANY(${ids}::text[])`), former);
  await tx.db.signal.updateMany({ where: { id: { in: ids } }, data: { reply: Prisma.DbNull } });
}
