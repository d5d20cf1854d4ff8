import { z } from 'zod';
import { invalid } from '../model/errors';
import { Attached, Attachment } from '../model/source';
import { anyOf } from '../model/text';
import { idsOf } from '../platform/group';
import { transact } from '../platform/transaction';
import { verb } from '../platform/verb';
import { addLiveSources } from './live/new-sources';
import { liveSystemOf, liveSystems } from './lookup';
import { lockSources } from './store-snapshot';
import { toSources } from './to-sources';

const kinds = [...liveSystems.keys()];

export const attachSources = verb({
  summary: 'Follow the live sources at a path or URL. Attaching one again changes nothing',
  allow: ['admin'],
  input: Attachment.extend({
    kind: z.literal(kinds, `Only ${anyOf(kinds.map((kind) => `\`${kind}\``))} can be attached`),
  }),
  output: Attached,
  async run(ctx, { kind, path }) {
    const { found, skipped, parent } = await liveSystemOf(kind)
      .configure(ctx.settings.environment)
      .find(path);
    if (found.length === 0)
      throw invalid('path', skipped.map(({ path, reason }) => `${path}: ${reason}`).join(' '));

    const where = { path: { in: found.map(({ location }) => location) } };
    const attached = await transact(ctx, ctx.principal.actor, async (tx) => {
      await lockSources(tx);
      await addLiveSources(tx, kind, found);
      if (parent)
        await tx.db.source.updateMany({
          where: { OR: [where, { foundIn: parent }] },
          data: { foundIn: parent, leftOut: [] },
        });
      return tx.db.source.findMany({ where, select: { id: true } });
    });
    await ctx.followers.catchUp(idsOf(attached));
    const rows = await ctx.db.source.findMany({ where, orderBy: { id: 'asc' } });
    return { items: await toSources(ctx.db, ctx.settings, rows), skipped };
  },
});
