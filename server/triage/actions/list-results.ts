import { ActionResult } from '../../model/action';
import { notFound } from '../../model/errors';
import { ById, NumberedPageRequest, page } from '../../model/fields';
import { verb } from '../../platform/verb';
import { resultColumns } from './audit-entry';

export const listResults = verb({
  summary: 'List what an action did to each of its targets',
  allow: ['viewer'],
  input: NumberedPageRequest.extend(ById.shape),
  output: page(ActionResult),
  async run({ db }, { id, limit, cursor = 0 }) {
    if (!(await db.action.count({ where: { id } }))) throw notFound('action', id);
    const rows = await db.actionResult.findMany({
      where: { actionId: id, position: { gte: cursor } },
      orderBy: { position: 'asc' },
      select: resultColumns,
      take: limit + 1,
    });
    return { items: rows.slice(0, limit), nextCursor: rows.length > limit ? String(cursor + limit) : null };
  },
});
