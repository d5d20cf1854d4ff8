import { signalFilter, signalSearch } from '../engine/readers/signal';
import { page, SearchText } from '../model/fields';
import { SignalQuery } from '../model/signal';
import { allOf } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { idsOf } from '../platform/group';
import { toPage } from '../platform/paging';
import { verb } from '../platform/verb';
import { loadSignalRows, SignalRow } from './signal-rows';

const { sql, raw } = Prisma;

export const listSignalRows = verb({
  summary: 'List signals, each with its recipient and who waits on it',
  allow: ['viewer'],
  input: SignalQuery.extend({ q: SearchText.optional() }),
  output: page(SignalRow),
  async run({ db, clock }, { limit, cursor, order, q, ...filter }) {
    const [past, direction] = order === 'oldest' ? ['>', 'ASC'] : ['<', 'DESC'];
    const where = allOf(
      signalFilter(filter),
      cursor && sql`s.id ${raw(past)} ${cursor}`,
      q && signalSearch(q),
    );
    const matching = await db.$queryRaw<{ id: string }[]>`
      SELECT s.id FROM signal s WHERE ${where} ORDER BY s.id ${raw(direction)} LIMIT ${limit + 1}`;
    const { items, nextCursor } = toPage(matching, limit);
    return { items: await loadSignalRows(db, idsOf(items), clock.now()), nextCursor };
  },
});
