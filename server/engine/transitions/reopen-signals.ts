import { causeIsGone } from '../../model/settle';
import { rowsOf } from '../../platform/database';
import { idsOf } from '../../platform/group';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { alive } from '../readers/daemon';
import { recallSignals } from './offer-signals';
import { resettleTasks } from './settle-tasks';
import { type LockedSignal, saveSignals } from './signal-rows';
import { lockTasks } from './task-rows';
import { waitStatusOf } from './waits';

/** The columns that ending a signal overwrites. */
export type Delivery = Pick<LockedSignal, 'state' | 'stale' | 'offerAt' | 'pokeAt'>;

/** Reverses `endSignals`: the signals are open again, and the waits that their ending expired go on. */
export async function reopenSignals(
  tx: Tx,
  reopenings: { signal: LockedSignal; delivery: Delivery }[],
): Promise<void> {
  if (reopenings.length === 0) return;
  const signals = reopenings.map(({ signal }) => signal);
  // The reason tells these waits from those that had already timed out.
  const waits = await tx.db.$queryRaw<{ id: string }[]>`
    UPDATE wait w SET state = 'open', reason = NULL FROM ${rowsOf('wait', signals.map(waitStatusOf))} ended
    WHERE w."signalId" = ended."signalId" AND w.state = 'expired' AND w.reason = ended.reason
    RETURNING w."taskId" AS id`;
  for (const { signal, delivery } of reopenings)
    Object.assign(signal, delivery, { endedAt: null, version: signal.version + 1 });
  await saveSignals(tx, signals, Prisma.sql`stored."endedAt" IS NOT NULL`);
  await resettleTasks(tx, await lockTasks(tx, idsOf(waits)), causeIsGone);

  const gone = await tx.db.$queryRaw<{ id: string }[]>`
    SELECT id FROM daemon d
    WHERE id = ANY(${signals.flatMap(({ holderId }) => holderId ?? [])}::text[]) AND NOT (${alive})`;
  if (gone.length > 0) await recallSignals(tx, idsOf(gone));
}
