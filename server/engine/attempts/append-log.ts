import { z } from 'zod';
import { ById, Nothing } from '../../model/fields';
import { textBytes } from '../../model/text';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { fence, lockAttempt, noteProgress } from '../transitions/fence';
import { storeLog } from '../transitions/store-log';
import { maskSeam } from './mask-seam';

export const appendLog = verb({
  summary: "Add text to the attempt's log",
  allow: ['daemon', 'attempt'],
  input: ById.extend({ text: z.string() }),
  output: Nothing,
  run: (ctx, { id: attemptId, text: sent }) =>
    commit(ctx, async (tx) => {
      const attempt = fence(await lockAttempt(tx, ctx.principal, attemptId), 'logs');
      if (sent === '') return {};
      const text = await maskSeam(tx, ctx.masker, attemptId, sent);
      const bytes = textBytes(text);
      const total = Number((await noteProgress(tx, attempt, { logBytes: { increment: bytes } })).logBytes);
      await storeLog(tx, attemptId, total - bytes, text);
      return {};
    }),
});
