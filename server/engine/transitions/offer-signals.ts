import { limits } from '../../model/limits';
import { after } from '../../platform/clock';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { aboutSignal, type LockedSignal, lockOpenSignals, ofSignal, saveSignals } from './signal-rows';

/** Makes open signals due now, saves them, and wakes the polls that could take them. */
export async function offerSignals(tx: Tx, signals: LockedSignal[]): Promise<void> {
  for (const signal of signals) signal.offerAt = tx.now;
  await saveSignals(tx, signals);
  await wakeRecipients(tx, signals);
}

export async function wakeRecipients(tx: Tx, signals: LockedSignal[]): Promise<void> {
  for (const { toDaemonName, toQueue } of signals) {
    if (toDaemonName) tx.hint(`daemon:${toDaemonName}`);
    if (toQueue) tx.hint(`signals:${toQueue}`);
  }
  const daemonIds = signals.flatMap((signal) => signal.toDaemonId ?? []);
  const taskIds = signals.flatMap((signal) => signal.toTaskId ?? []);
  if (daemonIds.length + taskIds.length === 0) return;
  const daemons = await tx.db.$queryRaw<{ name: string }[]>`
    SELECT name FROM daemon WHERE id = ANY(${daemonIds}::text[] || ARRAY(
      SELECT "daemonId" FROM attempt WHERE outcome IS NULL AND "taskId" = ANY(${taskIds}::text[])))`;
  for (const { name } of daemons) tx.hint(`daemon:${name}`);
}

/** Takes back what daemons that are gone had not acknowledged. A task's signals stay with its attempt. */
export async function recallSignals(tx: Tx, holderIds: string[]): Promise<void> {
  const held = await lockOpenSignals(
    tx,
    Prisma.sql`s."holderId" = ANY(${holderIds}::text[]) AND s."toTaskId" IS NULL`,
  );
  for (const signal of held) {
    const offerAt = signal.deliveries < limits.deliveries ? tx.now : null;
    Object.assign(signal, { state: 'pending', holderId: null, offerAt });
  }
  await saveSignals(tx, held);
  await wakeRecipients(tx, held);
}

/** The signal as it is once this daemon has been given it. */
export function delivered(signal: LockedSignal, daemonId: string, now: Date): LockedSignal {
  const deliveries = signal.deliveries + 1;
  const offerAt =
    deliveries > limits.redeliveries ? null : after(now, limits.redeliveryMs * 2 ** signal.deliveries);
  return { ...signal, state: 'delivered', holderId: daemonId, deliveries, offerAt };
}

export async function saveDeliveries(tx: Tx, signals: LockedSignal[]): Promise<void> {
  for (const signal of signals) {
    const data = { ...ofSignal(signal), daemonId: signal.holderId ?? '', deliveries: signal.deliveries };
    tx.record({ kind: 'signal.delivered', data }, aboutSignal(signal));
  }
  await saveSignals(tx, signals);
}
