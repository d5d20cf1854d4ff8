import { limits } from '../../model/limits';
import { textBytes } from '../../model/text';
import type { Tx } from '../../platform/transaction';

/** The middle of a log is dropped by whole chunks, so these are kept small. */
const chunkOfText = /[^]{1,8192}/gu;

/** Adds text at an offset of an attempt's log, and keeps only the two ends of the whole. */
export async function storeLog(tx: Tx, attemptId: string, offset: number, text: string): Promise<void> {
  const middle = { from: limits.logEndBytes, to: offset + textBytes(text) - limits.logEndBytes };
  const chunks = [...text.matchAll(chunkOfText)]
    .map(([text]) => ({ attemptId, text, startByte: offset, endByte: (offset += textBytes(text)) }))
    .filter((chunk) => chunk.startByte < middle.from || chunk.endByte > middle.to);
  if (chunks.length > 0) await tx.db.logChunk.createMany({ data: chunks });
  if (middle.to > middle.from) {
    await tx.db.logChunk.deleteMany({
      where: { attemptId, startByte: { gte: middle.from, lt: middle.to }, endByte: { lte: middle.to } },
    });
  }
  tx.hint('changed:logs');
}
