import { noteAnswer, noteRefusal } from '../../engine/transitions/provider-refusals';
import { troubleKindOf } from '../../model/provider-trouble';
import type { Tx } from '../../platform/transaction';
import { type Head, succeeded } from './client-response';
import { fields, show } from './json';
import type { CallOpening } from './opening';
import type { Reading } from './read-answer';

/** Tells the engine whether the upstream refused or served a call, and is true if it refused. `error` is the reading's, masked. */
export async function noteUpstream(
  tx: Tx,
  opening: CallOpening,
  head: Head,
  reading: Reading,
  error: string | null,
): Promise<boolean> {
  const { attemptId, upstream, model, about } = opening;
  const called = { taskId: about.task?.id ?? '', attemptId, upstream, model };
  if (reading.error !== null) {
    const said = show(fields(reading.answer).error ?? reading.answer);
    const retryAfterMs = retryAfterOf(head, said, tx.now);
    const kind = troubleKindOf(said, succeeded(head) ? undefined : head.status, retryAfterMs);
    if (kind) {
      await noteRefusal(tx, { ...called, kind, error: error ?? '', retryAfterMs, reported: false });
      return true;
    }
  }
  await noteAnswer(tx, called, new Date(opening.startedAt), error === null);
  return false;
}

const unitsMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Google states the wait in the body, and so does OpenAI where the refusal comes inside a stream. */
function retryAfterOf({ headers }: Head, said: string, now: Date): number | undefined {
  const { 'retry-after-ms': ms, 'retry-after': after = '' } = headers;
  const [, inWords = ''] =
    /(?:"retryDelay":"|(?:try again|retry) in )((?:[\d.]{1,12}(?:ms|s|m|h)){1,3})/i.exec(said) ?? [];
  const waits = [
    Number(ms),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now.getTime(),
    [...inWords.matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce(
      (sum, [, count, unit = '']) => sum + Number(count) * (unitsMs[unit] ?? 0),
      0,
    ),
  ];
  const wait = waits.find((wait) => wait > 0 && Number.isFinite(wait));
  return wait && Math.ceil(wait);
}
