import { z } from 'zod';
import { notFound } from '../model/errors';
import { ById } from '../model/fields';
import { commit } from '../platform/commit';
import { verb } from '../platform/verb';
import { lockSources } from './store-snapshot';

export const removeSource = verb({
  summary: 'Remove or detach a source, with all that was mirrored from it. Its own files are not touched',
  allow: ['admin'],
  input: ById,
  output: z.object({ id: z.string(), name: z.string() }),
  run: (ctx, { id }) =>
    commit(ctx, async (tx) => {
      await lockSources(tx);
      // The lock keeps a follower from writing while its rows go.
      const [source] = await tx.db.$queryRaw<{ id: string; name: string }[]>`
        SELECT id, name FROM source WHERE id = ${id} FOR UPDATE`;
      if (!source) throw notFound('source', id);
      await tx.db.event.deleteMany({ where: { sourceId: id } });
      // Tasks go first, or each deleted brief and daemon would rewrite the rows that name it.
      await tx.db.task.deleteMany({ where: { sourceId: id } });
      await tx.db.source.deleteMany({ where: { id } });
      return source;
    }),
});
