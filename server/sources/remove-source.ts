import * as z from 'zod';
import { notFound } from '../model/errors';
import { ById } from '../model/fields';
import { commit } from '../platform/commit';
import type { Source } from '../platform/generated/client';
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
      const [source] = await tx.db.$queryRaw<Pick<Source, 'id' | 'name' | 'path' | 'foundIn'>[]>`
        SELECT id, name, path, "foundIn" FROM source WHERE id = ${id} FOR UPDATE`;
      if (!source) throw notFound('source', id);
      await tx.db.event.deleteMany({ where: { sourceId: id } });
      // Tasks go first, or each deleted brief and daemon would rewrite the rows that name it.
      await tx.db.task.deleteMany({ where: { sourceId: id } });
      await tx.db.source.deleteMany({ where: { id } });
      const { name, path, foundIn } = source;
      if (path && foundIn)
        await tx.db.source.updateMany({ where: { foundIn }, data: { leftOut: { push: path } } });
      return { id, name };
    }),
});
