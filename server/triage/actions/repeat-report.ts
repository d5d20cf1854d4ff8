import type { ActionReport } from '../../model/action';
import { Refusal } from '../../model/errors';
import type { Services } from '../../platform/context';
import { snapshot } from '../../platform/transaction';
import { fitResults } from './audit';
import { resultColumns } from './audit-entry';

/**
 * The answer to a request whose `Idempotency-Key` has been used before. The report that was saved under the
 * key dates from before any live source did its part, so the results are read from the audit entry.
 */
export function repeatReport(
  services: Services,
  saved: ActionReport & { id: string },
): Promise<ActionReport> {
  return snapshot(services, async (db) => {
    const entry = await db.action.findUnique({
      where: { id: saved.id },
      include: { results: { orderBy: { position: 'asc' }, select: resultColumns } },
    });
    if (!entry) return saved;
    if (entry.leaseExpiresAt && entry.leaseExpiresAt > services.clock.now())
      throw new Refusal('conflict', 'The request with this Idempotency-Key is still running.');
    return { ...saved, summary: entry.summary, undoable: entry.undoable, results: fitResults(entry.results) };
  });
}
