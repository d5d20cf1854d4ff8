import type { Tx } from '../../platform/transaction';

/** Notes that word has come from attempts whose lease had expired: their work went on, and the lease was too short. */
export async function markLate(tx: Tx, attemptIds: string[]): Promise<void> {
  if (attemptIds.length === 0) return;
  const marked = await tx.db.$executeRaw`
    UPDATE attempt SET "lateAt" = ${tx.now}::timestamptz
    WHERE id = ANY(${attemptIds}::text[]) AND outcome = 'lease_expired' AND "lateAt" IS NULL`;
  if (marked > 0) tx.hint('changed:tasks');
}
