import { z } from 'zod';
import { ById, Nothing } from '../model/fields';
import { textBytes } from '../model/text';
import { commit } from '../platform/commit';
import { verb } from '../platform/verb';
import { fence, lockAttempt, noteProgress } from '../transitions/fence';
import { storeLog } from '../transitions/store-log';

export const appendLog = verb({
  summary: "Add text to the attempt's log",
  allow: ['daemon', 'attempt'],
  input: ById.extend({ text: z.string() }),
  output: Nothing,
  run: (ctx, { id: attemptId, text }) =>
    commit(ctx, async (tx) => {
      const attempt = fence(await lockAttempt(tx, ctx.principal, attemptId), 'logs');
      if (text === '') return {};
      const bytes = textBytes(text);
      const total = Number((await noteProgress(tx, attempt, { logBytes: { increment: bytes } })).logBytes);
      await storeLog(tx, attemptId, total - bytes, text);
      return {};
    }),
});
