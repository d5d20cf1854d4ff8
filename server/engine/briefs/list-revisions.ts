import { Revision } from '../../model/brief';
import { notFound } from '../../model/errors';
import { ById, NumberedPageRequest, page } from '../../model/fields';
import { toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';

export const listRevisions = verb({
  summary: "List a brief's revisions, newest first",
  allow: ['viewer'],
  input: ById.extend(NumberedPageRequest.shape),
  output: page(Revision),
  async run({ db }, { id: briefId, limit, cursor }) {
    if (!(await db.brief.count({ where: { id: briefId } }))) throw notFound('brief', briefId);
    const sizes = await db.$queryRaw<{ id: string; bytes: number }[]>`
      SELECT number::text AS id, 500 + 2 * (octet_length(body) + octet_length(concat(title, note))) AS bytes
      FROM brief_revision WHERE "briefId" = ${briefId} AND (number >= ${cursor ?? null}::int) IS NOT TRUE
      ORDER BY number DESC LIMIT ${limit + 1}`;
    const { items, nextCursor } = toPage(sizes, limit, (size) => size.bytes);

    const rows = await db.briefRevision.findMany({
      where: { briefId, number: { in: items.map((size) => Number(size.id)) } },
      orderBy: { number: 'desc' },
      omit: { briefId: true },
    });
    return { items: rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() })), nextCursor };
  },
});
