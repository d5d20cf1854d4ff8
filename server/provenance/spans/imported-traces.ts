import type { Tx } from '../../platform/transaction';

/**
 * Notes the file on the traces that its import began. Its name and the time of this transaction identify the import.
 * Spans that joined an attempt are part of that task's history, so their traces are left out.
 */
export async function markImported({ db, now }: Tx, traceIds: string[], fileName: string): Promise<void> {
  await db.$executeRaw`
    UPDATE span_trace SET "fileName" = ${fileName}
    WHERE id = ANY(${traceIds}::text[]) AND standalone AND "receivedAt" = ${now}::timestamptz`;
}
