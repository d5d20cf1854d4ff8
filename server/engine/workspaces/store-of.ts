import { Refusal } from '../../model/errors';
import type { Tx } from '../../platform/transaction';

/** The id of the store that an attempt's daemon works in. */
export async function storeOf(tx: Tx, attemptId: string): Promise<string> {
  const daemon = await tx.db.daemon.findFirst({
    where: { attempts: { some: { id: attemptId } } },
    select: { storeId: true },
  });
  if (!daemon?.storeId) throw new Refusal('conflict', 'Its daemon registered no store.');
  return daemon.storeId;
}
