import { type Daemon, Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { endSignals } from '../transitions/end-signals';
import { recallSignals } from '../transitions/offer-signals';
import { lockOpenSignals } from '../transitions/signal-rows';

/** Ends the signals that were for this generation alone, and offers the others that it held to whoever is next. */
export async function closeInbox(tx: Tx, daemon: Daemon, outcome: 'superseded' | 'cancelled'): Promise<void> {
  await endSignals(tx, await lockOpenSignals(tx, Prisma.sql`s."toDaemonId" = ${daemon.id}`), outcome);
  await recallSignals(tx, [daemon.id]);
  tx.hint(`daemon:${daemon.name}`);
}
