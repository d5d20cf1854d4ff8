import * as z from 'zod';
import { Log } from '../../model/attempt';
import { ById } from '../../model/fields';
import { plural } from '../../model/text';
import { verb } from '../../platform/verb';
import { checkReadable } from '../authorisation/readable-attempt';

export const readLog = verb({
  summary: "Read an attempt's log",
  allow: ['viewer', 'daemon', 'attempt'],
  input: ById.extend({
    after: z.coerce
      .number<number | string>()
      .int()
      .min(0)
      .default(0)
      .describe("An earlier answer's `totalBytes`"),
  }),
  output: Log,
  async run(ctx, { id: attemptId, after }) {
    await checkReadable(ctx, attemptId);
    const chunks = await ctx.db.logChunk.findMany({
      where: { attemptId, endByte: { gt: after } },
      orderBy: { startByte: 'asc' },
    });

    if (chunks.length === 0 && after === 0) {
      const emptied = await ctx.db.attempt.findUnique({
        where: { id: attemptId, log: { none: {} } },
        select: { logBytes: true },
      });
      const bytes = Number(emptied?.logBytes ?? 0);
      if (bytes > 0)
        return {
          text: `[${plural(bytes, 'byte')} deleted by retention]\n`,
          totalBytes: bytes,
          droppedBytes: bytes,
        };
    }

    const log = { text: '', totalBytes: after, droppedBytes: 0 };
    for (const { text, startByte, endByte } of chunks) {
      const gap = Number(startByte) - log.totalBytes;
      if (gap > 0) {
        log.droppedBytes += gap;
        log.text += `\n[${plural(gap, 'byte')} dropped]\n`;
      }
      log.text += gap < 0 ? Buffer.from(text).subarray(-gap).toString() : text;
      log.totalBytes = Number(endByte);
    }
    return log;
  },
});
