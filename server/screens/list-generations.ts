import { notFound } from '../model/errors';
import { ById, NumberedPageRequest, page } from '../model/fields';
import { idsOf } from '../platform/group';
import { verb } from '../platform/verb';
import { Generation, loadGenerations } from './generations';

export const listGenerations = verb({
  summary: "List every generation of a daemon's name, newest first",
  allow: ['viewer'],
  input: ById.extend(NumberedPageRequest.shape),
  output: page(Generation),
  async run({ db }, { id, limit, cursor }) {
    const named = await db.daemon.findUnique({ where: { id }, select: { name: true, sourceId: true } });
    if (!named) throw notFound('daemon', id);
    const rows = await db.daemon.findMany({
      where: { ...named, generation: { lte: cursor } },
      select: { id: true, generation: true },
      orderBy: { generation: 'desc' },
      take: limit + 1,
    });
    return {
      items: await loadGenerations(db, idsOf(rows.slice(0, limit))),
      nextCursor: rows[limit]?.generation.toString() ?? null,
    };
  },
});
