import { limits } from '../../model/limits';
import type { Signal } from '../../model/signal';
import { type Daemon, Prisma } from '../../platform/generated/client';
import { fitting } from '../../platform/paging';
import type { Tx } from '../../platform/transaction';
import { signalBytes, toSignal, withValues } from '../readers/signal';
import { delivered, saveDeliveries } from '../transitions/offer-signals';
import { lockOpenSignals, unexpired } from '../transitions/signal-rows';
import { addressedTo } from './addressed-to';

/** Hands over the signals that are due for a daemon, oldest first. */
export async function deliverSignals(tx: Tx, daemon: Daemon, roomBytes: number): Promise<Signal[]> {
  const due = await lockOpenSignals(
    tx,
    Prisma.sql`s."offerAt" <= ${tx.now}::timestamptz AND ${unexpired(tx)} AND ${addressedTo(daemon)}`,
    { limit: limits.batchItems, skipLocked: true },
  );
  const signals = fitting(due, signalBytes, roomBytes).map((signal) => delivered(signal, daemon.id, tx.now));
  await saveDeliveries(tx, signals);
  return (await withValues(tx.db, signals)).map((signal) => toSignal(signal, tx.now));
}
