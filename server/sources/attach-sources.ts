import * as z from 'zod';
import { invalid } from '../model/errors';
import { Attached, Attachment } from '../model/source';
import { anyOf } from '../model/text';
import { idsOf } from '../platform/group';
import { transact, type Tx } from '../platform/transaction';
import { verb } from '../platform/verb';
import { addLiveSources } from './live/new-sources';
import { liveSystemOf, liveSystems } from './lookup';
import { lockSources } from './store-snapshot';
import { toSources } from './to-sources';

const kinds = [...liveSystems.keys()];

export const attachSources = verb({
  summary:
    'Follow the live sources at a path or URL. Attaching one again only renews its address and credential',
  allow: ['admin'],
  input: Attachment.extend({
    kind: z.literal(kinds, `Only ${anyOf(kinds.map((kind) => `\`${kind}\``))} can be attached`),
  }),
  output: Attached,
  async run(ctx, { kind, path, credential }) {
    const { found, skipped, parent } = await liveSystemOf(kind)
      .configure(ctx.settings.environment, ctx.outbound)
      .find(path, { credential });
    if (found.length === 0)
      throw invalid('path', skipped.map(({ path, reason }) => `${path}: ${reason}`).join(' '));

    const where = { path: { in: found.map(({ location }) => location) } };
    const attached = await transact(ctx, ctx.principal.actor, async (tx) => {
      await lockSources(tx);
      for (const { identity, location } of found)
        if (identity) await moveSource(tx, kind, identity, location);
      await addLiveSources(tx, kind, found);
      await tx.db.source.updateMany({ where, data: { credential: credential ?? null } });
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

/** A source that is attached under another address keeps its mirror, and its place in the audit log. */
async function moveSource({ db }: Tx, kind: string, identity: string, path: string): Promise<void> {
  const where = { kind, marks: { has: identity }, path: { not: null } };
  await db.source.updateMany({ where, data: { path } });
}
