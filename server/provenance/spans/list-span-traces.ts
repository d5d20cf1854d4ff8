import { page } from '../../model/fields';
import { SpanTrace, SpanTraceQuery } from '../../model/span';
import { escapeLike } from '../../platform/database';
import type { Prisma } from '../../platform/generated/client';
import { verb } from '../../platform/verb';
import { toSpanTrace } from './to-span';

function before(cursor: string): Prisma.SpanTraceWhereInput {
  const [ms, id] = cursor.split('-');
  const at = new Date(Number(ms));
  return { receivedAt: { lte: at }, OR: [{ receivedAt: { lt: at } }, { id: { lt: id } }] };
}

function matching(q: string): Prisma.SpanTraceWhereInput {
  const text = { contains: escapeLike(q), mode: 'insensitive' } as const;
  return { OR: [{ name: text }, { service: text }, { fileName: text }, { id: q.toLowerCase() }] };
}

export const listSpanTraces = verb({
  summary: 'List the OpenTelemetry traces that belong to no attempt, last received first',
  allow: ['viewer'],
  input: SpanTraceQuery,
  output: page(SpanTrace),
  async run({ db }, { limit, cursor, errors, q }) {
    const rows = await db.spanTrace.findMany({
      where: {
        standalone: true,
        errorCount: errors === undefined ? undefined : errors ? { gt: 0 } : 0,
        AND: [cursor ? before(cursor) : {}, q ? matching(q) : {}],
      },
      orderBy: [{ receivedAt: 'desc' }, { id: 'desc' }],
      take: limit + 1,
    });
    const last = rows.length > limit && rows[limit - 1];
    return {
      items: rows.slice(0, limit).map(toSpanTrace),
      nextCursor: last ? `${last.receivedAt.getTime()}-${last.id}` : null,
    };
  },
});
