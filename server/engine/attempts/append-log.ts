import { LogText } from '../../model/attempt';
import { invalid } from '../../model/errors';
import { ById, Nothing } from '../../model/fields';
import { textBytes } from '../../model/text';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { fence, lockAttempt } from '../transitions/fence';
import { noteProgress } from '../transitions/progress';
import { storeLog } from '../transitions/store-log';
import { maskSeam } from './mask-seam';

export const appendLog = verb({
  summary: "Add text to the attempt's log",
  allow: ['daemon', 'attempt'],
  input: ById.extend(LogText.shape),
  output: Nothing,
  run: (ctx, { id: attemptId, text: sent, skippedBytes }) =>
    commit(ctx, async (tx) => {
      const attempt = fence(await lockAttempt(tx, ctx.principal, attemptId), 'logs');
      // A log's length is read from its last chunk, so a gap needs text after it.
      if (sent === '' && skippedBytes > 0) throw invalid('text', 'Must not be empty after skipped bytes');
      if (sent === '') return {};
      const text = skippedBytes > 0 ? sent : await maskSeam(tx, ctx.masker, attemptId, sent);
      const bytes = textBytes(text);
      const total = Number((await noteProgress(tx, attempt, { logBytes: skippedBytes + bytes })).logBytes);
      await storeLog(tx, attemptId, total - bytes, text);
      return {};
    }),
});
