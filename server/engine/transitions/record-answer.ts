import type { Answer, Question } from '../../model/question';
import { jsonBytes } from '../../model/text';
import type { Tx } from '../../platform/transaction';
import { endSignals } from './end-signals';
import type { LockedSignal } from './signal-rows';

/** Ends a question's signal with what the caller said. */
export async function recordAnswer(
  tx: Tx,
  signal: LockedSignal,
  { id, key }: Question,
  said: Pick<Answer, 'option' | 'text'>,
): Promise<Answer> {
  const answer = { questionId: id, key, ...said, by: tx.actor };
  await tx.db.signal.update({
    where: { id },
    data: { reply: answer, bytes: { increment: jsonBytes(answer) } },
    select: { id: true },
  });
  await endSignals(tx, [signal], 'acked', answer);
  return answer;
}
