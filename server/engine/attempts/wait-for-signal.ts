import { WaitFor } from '../../model/attempt';
import { invalid } from '../../model/errors';
import { ById } from '../../model/fields';
import { Task } from '../../model/task';
import { after } from '../../platform/clock';
import type { Principal } from '../../platform/context';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { wasSentBy } from '../authorisation/ownership';
import { unusedSignal } from '../transitions/send-signals';
import { lockSignals } from '../transitions/signal-rows';
import type { LockedTask } from '../transitions/task-rows';
import { recordWaitEnd, type WaitStatus, waitStatusOf } from '../transitions/waits';
import { reportEnding } from './ending';

export const waitForSignal = verb({
  summary: 'End the attempt, and run the task again once a signal or an acknowledgement has come',
  allow: ['daemon', 'attempt'],
  input: ById.extend(WaitFor.shape),
  output: Task,
  run(ctx, { id: attemptId, kind, signalId, timeoutMs, signalIds }) {
    if (!kind === !signalId) throw invalid('kind', 'Give either kind or signalId');

    return reportEnding(ctx, attemptId, 'waiting', async ({ task }, tx) => {
      const status = kind
        ? await forKind(tx, task, kind)
        : await forAcknowledgement(tx, ctx.principal, task, signalId ?? '');
      const expiresAt = timeoutMs ? after(tx.now, timeoutMs) : null;
      await tx.db.wait.create({
        data: { attemptId, taskId: task.id, kind, ...status, createdAt: tx.now, expiresAt },
      });
      recordWaitEnd(tx, { attemptId, ...status }, task);
      return {
        signalIds,
        error: kind ? `Waits for a “${kind}” signal.` : `Waits for the acknowledgement of ${signalId}.`,
      };
    });
  },
});

async function forKind(tx: Tx, task: LockedTask, kind: string): Promise<WaitStatus> {
  const signalId = await unusedSignal(tx, task, kind);
  return { state: signalId ? 'satisfied' : 'open', signalId };
}

async function forAcknowledgement(
  tx: Tx,
  principal: Principal,
  task: LockedTask,
  id: string,
): Promise<WaitStatus> {
  const [signal] = await lockSignals(tx, Prisma.sql`s.id = ${id}`);
  if (!signal) throw invalid('signalId', `There is no signal ${id}`);
  if (signal.toPeople) throw invalid('signalId', 'To wait for a person, block with this among questionIds');
  const mayRead =
    principal.role === 'admin' || (!principal.attempt && (await wasSentBy(tx.db, principal, signal)));
  if (signal.fromTaskId !== task.id && !mayRead)
    throw invalid(
      'signalId',
      'An attempt waits only for a signal that its task or this token sent',
      'forbidden',
    );
  return waitStatusOf(signal);
}
