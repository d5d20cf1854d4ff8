import { notFound } from '../../model/errors';
import { Id, page } from '../../model/fields';
import { Span, SpanQuery } from '../../model/span';
import { jsonBytes } from '../../model/text';
import type { Db } from '../../platform/database';
import type { Prisma } from '../../platform/generated/client';
import { fitting } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { toSpans } from './to-span';

function after(cursor: string): Prisma.SpanWhereInput {
  const [start = '', traceId, spanId] = cursor.split('-');
  const startNs = BigInt(start);
  return {
    startNs: { gte: startNs },
    OR: [{ startNs: { gt: startNs } }, { traceId: { gt: traceId } }, { traceId, spanId: { gt: spanId } }],
  };
}

const listSpansOf = (
  noun: 'attempt' | 'task' | 'brief' | 'trace',
  count: (db: Db, id: string) => Promise<number>,
) =>
  verb({
    summary: `List the spans of one ${noun}, earliest first, without their contents`,
    allow: ['viewer'],
    input: SpanQuery.extend({ id: Id }),
    output: page(Span),
    async run({ db }, { id, limit, cursor }) {
      if (noun === 'trace') id = id.toLowerCase();
      if ((await count(db, id)) === 0) throw notFound(noun, id);
      const own = noun === 'brief' ? { attempt: { task: { briefId: id } } } : { [`${noun}Id`]: id };
      const rows = await db.span.findMany({
        where: { ...own, ...(cursor && after(cursor)) },
        orderBy: [{ startNs: 'asc' }, { traceId: 'asc' }, { spanId: 'asc' }],
        take: limit + 1,
      });
      const items = fitting(await toSpans(db, rows.slice(0, limit)), jsonBytes);
      const last = items.length < rows.length && rows[items.length - 1];
      return { items, nextCursor: last ? [last.startNs, last.traceId, last.spanId].join('-') : null };
    },
  });

export const listAttemptSpans = listSpansOf('attempt', (db, id) => db.attempt.count({ where: { id } }));
export const listTaskSpans = listSpansOf('task', (db, id) => db.task.count({ where: { id } }));
export const listBriefSpans = listSpansOf('brief', (db, id) => db.brief.count({ where: { id } }));
export const listTraceSpans = listSpansOf('trace', (db, id) => db.spanTrace.count({ where: { id } }));
