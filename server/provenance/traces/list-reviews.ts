import { z } from 'zod';
import { taskFilter } from '../../engine/readers/task-filter';
import { taskUsage, type UsageParts } from '../../engine/readers/usage';
import { Nothing, page, PageRequest, SearchText, Time } from '../../model/fields';
import { limits } from '../../model/limits';
import { tokensOf, toUsage } from '../../model/spend';
import { Task } from '../../model/task';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { plainLineOf } from './words';

const { sql } = Prisma;

const Shelf = z.enum(['queue', 'questioned', 'changes', 'approved', 'mirrored']);

/** Conditions on `task t`. A mirrored task takes no verdict here, so it never joins the queue. */
const shelves: Record<z.infer<typeof Shelf>, Prisma.Sql> = {
  queue: sql`${taskFilter({ review: 'none' })} AND t."sourceId" IS NULL`,
  questioned: sql`t.questioned`,
  changes: sql`t.review = 'request_changes'`,
  approved: sql`t.state = 'done' AND t.review = 'approve'`,
  mirrored: sql`t."sourceId" IS NOT NULL AND t."attemptCount" > 0`,
};

const ReviewRow = Task.pick({
  id: true,
  title: true,
  state: true,
  review: true,
  questioned: true,
  attemptCount: true,
}).extend({
  stateSince: Time,
  context: z.string().nullable().describe("Its source's name, or its brief's title"),
  result: z.string().nullable().describe('Its beginning'),
  rollbacks: z.int(),
  tokens: z.number(),
});
type ReviewRow = z.infer<typeof ReviewRow>;

export const listReviews = verb({
  summary:
    'List tasks by where their review stands. The queue has the longest wait first, the rest the newest',
  allow: ['viewer'],
  input: PageRequest.extend({ shelf: Shelf.default('queue'), q: SearchText.optional() }),
  output: page(ReviewRow),
  async run({ db }, { shelf, q, limit, cursor }) {
    const [order, pastCursor] =
      shelf === 'queue'
        ? [
            sql`t."stateSince", t.id`,
            sql`(t."stateSince", t.id) > (SELECT "stateSince", id FROM task WHERE id = ${cursor})`,
          ]
        : [sql`t.id DESC`, sql`t.id < ${cursor}`];
    const where = allOf(shelves[shelf], taskFilter({ words: q }), cursor && pastCursor);
    const rows = await db.$queryRaw<
      (Omit<ReviewRow, 'stateSince' | 'tokens'> & { stateSince: Date; usage: UsageParts })[]
    >`
      SELECT t.id, t.title, t.state, t.review, t.questioned, t."attemptCount", t."stateSince",
        coalesce((SELECT name FROM source WHERE id = t."sourceId"), (SELECT title FROM brief WHERE id = t."briefId")) AS context,
        (SELECT left(coalesce(result ->> 'output', result ->> 'summary', result #>> '{}'), 300)
          FROM attempt WHERE id = t."resultAttemptId") AS result,
        (SELECT count(*)::int FROM rollback WHERE "taskId" = t.id AND kind = 'turn') AS rollbacks,
        ${taskUsage} AS usage
      FROM (SELECT * FROM task t WHERE ${where} ORDER BY ${order} LIMIT ${limit + 1}) t
      ORDER BY ${order}`;
    return toPage(
      rows.map(({ usage, ...row }) => ({
        ...row,
        tokens: tokensOf(toUsage(usage)),
        result: plainLineOf(row.result),
        stateSince: row.stateSince.toISOString(),
      })),
      limit,
    );
  },
});

const ReviewCounts = z.object({
  queue: z.int(),
  questioned: z.int(),
  changes: z.int(),
  mirrored: z.int(),
  spans: z.int(),
  ownWork: z.boolean().describe('A task has been made here, and not only mirrored'),
});

export const countReviews = verb({
  summary: 'Count what there is to review',
  allow: ['viewer'],
  input: Nothing,
  output: ReviewCounts,
  async run({ db }) {
    const count = (rows: Prisma.Sql) =>
      sql`(SELECT count(*)::int FROM (SELECT FROM ${rows} LIMIT ${limits.countedRows + 1}) counted)`;
    const on = (shelf: keyof typeof shelves) => count(sql`task t WHERE ${shelves[shelf]}`);
    const [counts] = await db.$queryRaw<[z.infer<typeof ReviewCounts>]>`
      SELECT ${on('queue')} AS queue, ${on('questioned')} AS questioned, ${on('changes')} AS changes,
        ${on('mirrored')} AS mirrored, ${count(sql`span_trace WHERE standalone`)} AS spans,
        EXISTS (SELECT FROM task WHERE "sourceId" IS NULL) AS "ownWork"`;
    return counts;
  },
});
