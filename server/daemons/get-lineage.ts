import { Daemon } from '../model/daemon';
import { notFound } from '../model/errors';
import { ById, items } from '../model/fields';
import { jsonBytes } from '../model/text';
import { Prisma } from '../platform/generated/client';
import { fitting } from '../platform/paging';
import { verb } from '../platform/verb';
import { loadDaemons } from '../views/daemon';

const mostDaemons = 10_000;

export const getLineage = verb({
  summary: 'List every daemon linked to this one by succession or spawning, oldest first',
  allow: ['viewer'],
  input: ById,
  output: items(Daemon),
  async run({ db }, { id }) {
    const daemon = await db.daemon.findUnique({ where: { id } });
    if (!daemon) throw notFound('daemon', id);
    const sameSource = daemon.sourceId
      ? Prisma.sql`d."sourceId" = ${daemon.sourceId}`
      : Prisma.sql`d."sourceId" IS NULL`;

    // The generations of a name are all linked, so the walk goes by names and is as short as the tree is deep.
    const family = Prisma.sql`${sameSource} AND d.name IN (
      WITH RECURSIVE family (name) AS (
        SELECT ${daemon.name}::text
        UNION
        SELECT kin.name FROM family JOIN daemon d ON d.name = family.name AND ${sameSource}, LATERAL (
          SELECT name FROM daemon WHERE id = d."parentId" UNION ALL SELECT name FROM daemon WHERE "parentId" = d.id
        ) kin
      ) SELECT name FROM family)`;
    return { items: fitting(await loadDaemons(db, family, mostDaemons), jsonBytes).reverse() };
  },
});
