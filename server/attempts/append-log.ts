import { z } from 'zod';
import { ById, Nothing } from '../model/fields';
import { limits } from '../model/limits';
import { textBytes } from '../model/text';
import { commit } from '../platform/commit';
import { verb } from '../platform/verb';
import { fence, lockAttempt, noteProgress } from '../transitions/fence';

/** The middle of a log is dropped by whole chunks, so these are kept small. */
const chunkOfText = /[^]{1,8192}/gu;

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
      const middle = { from: limits.logEndBytes, to: total - limits.logEndBytes };

      let offset = total - bytes;
      const chunks = [...text.matchAll(chunkOfText)]
        .map(([text]) => ({ attemptId, text, startByte: offset, endByte: (offset += textBytes(text)) }))
        .filter((chunk) => chunk.startByte < middle.from || chunk.endByte > middle.to);
      await tx.db.logChunk.createMany({ data: chunks });
      if (middle.to > middle.from) {
        await tx.db.logChunk.deleteMany({
          where: { attemptId, startByte: { gte: middle.from, lt: middle.to }, endByte: { lte: middle.to } },
        });
      }
      tx.hint('changed:logs');
      return {};
    }),
});
