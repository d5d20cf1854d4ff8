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
  summary:
    'List signals, each with its recipient and who waits on it. Ended ones are in the order of their ending',
  allow: ['viewer'],
  input: SignalQuery.extend({ words: SearchText.optional() }),
  output: page(SignalRow),
  async run({ db, clock }, { limit, cursor, order, words, ...filter }) {
    const [past, direction] = order === 'oldest' ? ['>', 'ASC'] : ['<', 'DESC'];
    const ended = filter.state && !['open', 'pending', 'delivered'].includes(filter.state);
    const place = ended ? ['s."endedAt"', 's.id'] : ['s.id'];
    const columns = raw(place.join());
    const where = allOf(
      signalFilter(filter),
      // Implied by the state, and stated so that the partial index applies.
      ended && sql`s."endedAt" IS NOT NULL`,
      cursor && sql`(${columns}) ${raw(past)} (SELECT ${columns} FROM signal s WHERE s.id = ${cursor})`,
      signalSearch({ words }),
    );
    const matching = await db.$queryRaw<{ id: string }[]>`
      SELECT s.id FROM signal s WHERE ${where}
      ORDER BY ${raw(place.map((column) => `${column} ${direction}`).join())} LIMIT ${limit + 1}`;
    const { items, nextCursor } = toPage(matching, limit);
    return { items: await loadSignalRows(db, idsOf(items), clock.now()), nextCursor };
  },
});
