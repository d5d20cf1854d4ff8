import { maskedText, type Masker } from '../../model/masker';
import { textBytes } from '../../model/text';
import type { Tx } from '../../platform/transaction';

/** One UTF-16 code unit takes at most this many bytes in UTF-8. */
const bytesPerCharacter = 3;

/**
 * Masks a secret that begins in an attempt's stored log and ends in the text that is about to be added, and returns
 * that text. The stored part is overwritten byte for byte, since readers keep their place by offset.
 */
export async function maskSeam(tx: Tx, masker: Masker, attemptId: string, text: string): Promise<string> {
  const chunks = await tx.db.$queryRaw<{ startByte: bigint; text: string }[]>`
    SELECT "startByte", text FROM log_chunk
    WHERE "attemptId" = ${attemptId} AND "endByte" >
      (SELECT "logBytes" FROM attempt WHERE id = ${attemptId}) - ${bytesPerCharacter * masker.longestLength}::int
    ORDER BY "startByte"`;
  const stored = chunks.map((chunk) => chunk.text).join('');
  const secret = masker.across(stored + text.slice(0, masker.longestLength), stored.length);
  if (!secret) return text;

  let left = stored.length - secret.start;
  for (const { startByte, text: was } of chunks.toReversed()) {
    if (left <= 0) break;
    const kept = was.slice(0, Math.max(0, was.length - left));
    await tx.db.logChunk.update({
      where: { attemptId_startByte: { attemptId, startByte } },
      data: { text: kept + '*'.repeat(textBytes(was) - textBytes(kept)) },
    });
    left -= was.length;
  }
  return maskedText + text.slice(secret.end - stored.length);
}
