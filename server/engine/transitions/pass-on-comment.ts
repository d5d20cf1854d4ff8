import { commentKind, neverStaleMs } from '../../model/signal';
import type { Feedback } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { dispatch } from './send-signals';
import type { LockedTask } from './task-rows';

/** Steers a running task's attempt. If that ends without reading the signal, the next has the comment as feedback. */
export async function passOnComment(tx: Tx, task: LockedTask, { id, text, line }: Feedback): Promise<void> {
  const { id: attemptId } = await tx.db.attempt.update({
    where: { taskId_number: { taskId: task.id, number: task.attemptCount } },
    data: { ownsSignals: true },
    select: { id: true },
  });
  const message = {
    kind: commentKind,
    payload: { text, feedbackId: id, ...(line !== null && { line }) },
    staleAfterMs: neverStaleMs,
  };
  await dispatch(tx, { to: { taskId: task.id }, task }, { ...message, attemptId });
}
