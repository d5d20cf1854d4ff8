import { describeAddress, isOpen } from '../../model/signal';
import { rowsOf } from '../../platform/database';
import type { WaitState } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { addressOf } from '../readers/signal';
import { resettleTasks } from './settle-tasks';
import type { LockedSignal } from './signal-rows';
import { type LockedTask, lockTasks } from './task-rows';

export interface WaitStatus {
  state: WaitState;
  signalId?: string;
  reason?: string;
}

type EndedWait = WaitStatus & { attemptId: string; taskId: string };

const outcomePhrases = { expired: 'expired', cancelled: 'was cancelled', superseded: 'lost its recipient' };

/** The status of a wait for this signal's acknowledgement. */
export function waitStatusOf(signal: LockedSignal): WaitStatus {
  const { id: signalId, kind, state } = signal;
  if (isOpen(signal) || state === 'acked')
    return { state: state === 'acked' ? 'satisfied' : 'open', signalId };
  const phrase = outcomePhrases[state as keyof typeof outcomePhrases];
  const reason = `The “${kind}” signal to ${describeAddress(addressOf(signal))} ${phrase} before it was acknowledged.`;
  return { state: 'expired', signalId, reason };
}

/** Ends those of the waits that are still open, settles their tasks, and returns their attempts' ids. */
export async function endWaits(tx: Tx, waits: EndedWait[]): Promise<string[]> {
  if (waits.length === 0) return [];
  const tasks = byId(
    await lockTasks(
      tx,
      waits.map((wait) => wait.taskId),
    ),
  );
  const ended = await tx.db.$queryRaw<EndedWait[]>`
    UPDATE wait w SET state = e.state, reason = e.reason, "signalId" = coalesce(e."signalId", w."signalId")
    FROM ${rowsOf('wait', waits)} e WHERE w."attemptId" = e."attemptId" AND w.state = 'open'
    RETURNING w."attemptId", w."taskId", w.state, w.reason, w."signalId"`;
  for (const wait of ended) recordWaitEnd(tx, wait, tasks.get(wait.taskId));
  await resettleTasks(tx, [...tasks.values()]);
  return ended.map((wait) => wait.attemptId);
}

export function recordWaitEnd(tx: Tx, wait: WaitStatus & { attemptId: string }, task?: LockedTask): void {
  const { attemptId, state, signalId = '', reason = '' } = wait;
  if (state === 'satisfied') tx.record({ kind: 'wait.satisfied', data: { attemptId, signalId } }, { task });
  if (state === 'expired') tx.record({ kind: 'wait.expired', data: { attemptId, reason } }, { task });
}
