import { page } from '../../model/fields';
import { Signal, SignalQuery } from '../../model/signal';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { toPage } from '../../platform/paging';
import { snapshot } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { signalBytes, signalFilter, toSignal } from '../readers/signal';

export const listSignals = verb({
  summary: 'List signals, oldest first',
  allow: ['viewer'],
  input: SignalQuery,
  output: page(Signal),
  run: (ctx, { limit, cursor, order, ...filter }) =>
    snapshot(ctx, async (db) => {
      const [past, direction] = order === 'oldest' ? (['>', 'asc'] as const) : (['<', 'desc'] as const);
      const sizes = await db.$queryRaw<{ id: string; bytes: number }[]>`
        SELECT id, bytes FROM signal s
        WHERE ${allOf(signalFilter(filter), cursor && Prisma.sql`id ${Prisma.raw(past)} ${cursor}`)}
        ORDER BY id ${Prisma.raw(direction)} LIMIT ${limit + 1}`;
      const { items, nextCursor } = toPage(sizes, limit, signalBytes);
      const rows = await db.signal.findMany({
        where: { id: { in: idsOf(items) } },
        orderBy: { id: direction },
      });
      return { items: rows.map((row) => toSignal(row, ctx.clock.now())), nextCursor };
    }),
});
