import * as z from 'zod';
import { notFound } from '../../model/errors';
import { TimeWithOffset } from '../../model/fields';
import { ImportQuery } from '../../model/source';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';

export const removeImport = verb({
  summary: 'Remove the traces that an imported file of spans began',
  allow: ['admin'],
  input: z.strictObject({ fileName: ImportQuery.shape.name, importedAt: TimeWithOffset }),
  output: z.object({ traces: z.int() }),
  run: (ctx, { fileName, importedAt }) =>
    commit(ctx, async (tx) => {
      const where = { fileName, receivedAt: new Date(importedAt) };
      // A trace that an attempt has since added to belongs to that task's history, and stays.
      const removed = await tx.db.spanTrace.deleteMany({
        where: { ...where, spans: { none: { attemptId: { not: null } } } },
      });
      const kept = await tx.db.spanTrace.updateMany({ where, data: { fileName: null } });
      if (removed.count + kept.count === 0) throw notFound('import of', fileName);
      tx.hint('changed:traces');
      return { traces: removed.count };
    }),
});
