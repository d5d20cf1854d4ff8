import { BriefQuery, BriefSummary } from '../../model/brief';
import { page } from '../../model/fields';
import { allOf, escapeLike } from '../../platform/database';
import { type Brief, Prisma } from '../../platform/generated/client';
import { toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { summariseBriefs } from '../readers/brief';
import { taskFilter } from '../readers/task-filter';

const { sql } = Prisma;

export const listBriefs = verb({
  summary: 'List briefs, newest first',
  allow: ['viewer'],
  input: BriefQuery,
  output: page(BriefSummary),
  async run({ db }, { limit, cursor, sourceId, q = '', state, queue }) {
    const pattern = `%${escapeLike(q.trim())}%`;
    const where = allOf(
      cursor && sql`b.id < ${cursor}`,
      sourceId && sql`b."sourceId" = ${sourceId}`,
      (state ?? queue) &&
        sql`EXISTS (SELECT FROM task t WHERE t."briefId" = b.id AND ${taskFilter({ state, queue })})`,
      q && sql`(b.id = ${q} OR r.title ILIKE ${pattern} OR r.body ILIKE ${pattern})`,
    );
    const rows = await db.$queryRaw<Brief[]>`
      SELECT b.* FROM brief b LEFT JOIN brief_revision r ON (r."briefId", r.number) = (b.id, b.revision)
      WHERE ${where} ORDER BY b.id DESC LIMIT ${limit + 1}`;
    const { items, nextCursor } = toPage(rows, limit);
    return { items: await summariseBriefs(db, items), nextCursor };
  },
});
