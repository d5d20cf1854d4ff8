import * as z from 'zod';
import { awaitsApproval, taskFilter } from '../../engine/readers/task-filter';
import { countedTasks, hasOwnIndex, taskPage } from '../../engine/readers/task-page';
import { inTeamQueues } from '../../engine/readers/team-queues';
import { taskUsage, type UsageParts } from '../../engine/readers/usage';
import { ById, page, PageRequest, Time } from '../../model/fields';
import { tokensOf, toUsage } from '../../model/spend';
import { Task, TaskFilter } from '../../model/task';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { boundedCount } from '../../platform/paging';
import { queryAfresh } from '../../platform/plans';
import { verb } from '../../platform/verb';
import { plainLineOf } from './words';

const { sql } = Prisma;

const Shelf = z.enum(['queue', 'approval', 'questioned', 'changes', 'approved', 'mirrored']);

/** Conditions on `task t`. A mirrored task takes no verdict here, so it never joins the queue. */
const shelves: Record<z.infer<typeof Shelf>, Prisma.Sql> = {
  queue: sql`${taskFilter({ review: 'none' })} AND t."sourceId" IS NULL`,
  approval: awaitsApproval('t'),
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
  queue: true,
  labels: true,
  needsApproval: true,
}).extend({
  stateSince: Time,
  context: z.string().nullable().describe("Its source's name, or its brief's title"),
  result: z.string().nullable().describe('Its beginning'),
  agentVersion: z.string().nullable(),
  score: z.number().nullable(),
  rollbacks: z.int(),
  tokens: z.number(),
});
type ReviewRow = z.infer<typeof ReviewRow>;

/**
 * The queue has the longest wait first. Filtered, it has the oldest task first, since that is the order of the indexes
 * that the filters use. The other shelves have the newest first.
 */
function pageOfShelf(shelf: z.infer<typeof Shelf>, filter: TaskFilter, cursor?: string) {
  const byWait = shelf === 'queue' && !hasOwnIndex(filter);
  const order = shelf === 'queue' || shelf === 'approval' ? 'oldest' : 'newest';
  return taskPage(filter, order, cursor, byWait || Boolean(filter.since ?? filter.until));
}

export const listReviews = verb({
  summary: 'List tasks by where their review stands',
  allow: ['viewer'],
  input: PageRequest.extend({ shelf: Shelf.default('queue'), ...TaskFilter.shape }),
  output: page(ReviewRow),
  async run(ctx, { shelf, limit, cursor, ...filter }) {
    const { order, pastCursor, cut } = pageOfShelf(shelf, filter, cursor);
    const where = allOf(shelves[shelf], taskFilter(filter), await inTeamQueues(ctx, filter), pastCursor);
    const rows = await queryAfresh<
      (Omit<ReviewRow, 'stateSince' | 'tokens'> & { stateSince: Date; usage: UsageParts })[]
    >(
      ctx.db,
      sql`
      SELECT t.id, t.title, t.state, t.review, t.questioned, t."attemptCount", t."stateSince",
        t.queue, t.labels, t."needsApproval", t."lastVersion" AS "agentVersion",
        (SELECT score FROM feedback WHERE t.review IS NOT NULL AND "taskId" = t.id AND kind IN ('approve', 'request_changes')
          ORDER BY id DESC LIMIT 1) AS score,
        coalesce((SELECT name FROM source WHERE id = t."sourceId"), (SELECT title FROM brief WHERE id = t."briefId")) AS context,
        (SELECT left(coalesce(result ->> 'output', result ->> 'summary', result #>> '{}'), 300)
          FROM attempt WHERE id = t."resultAttemptId") AS result,
        (SELECT count(*)::int FROM rollback WHERE "taskId" = t.id AND kind = 'turn') AS rollbacks,
        ${taskUsage} AS usage
      FROM (SELECT * FROM task t WHERE ${where} ORDER BY ${order} LIMIT ${limit + 1}) t
      ORDER BY ${order}`,
    );
    const { items, nextCursor } = cut(rows, limit);
    return {
      nextCursor,
      items: items.map(({ usage, ...row }) => ({
        ...row,
        tokens: tokensOf(toUsage(usage)),
        result: plainLineOf(row.result),
        stateSince: row.stateSince.toISOString(),
      })),
    };
  },
});

export const getNextReview = verb({
  summary: 'The task that follows this one in the review queue, going round at the end',
  allow: ['viewer'],
  input: ById.extend(TaskFilter.shape),
  output: z.object({ id: z.string().nullable() }),
  async run(ctx, { id, ...filter }) {
    const { db } = ctx;
    const where = allOf(shelves.queue, taskFilter(filter), await inTeamQueues(ctx, filter));
    const { order, past } = pageOfShelf('queue', filter);
    const current = await db.task.findUnique({ where: { id }, select: { id: true, stateSince: true } });
    const first = (from?: Prisma.Sql | null) => sql`(
      SELECT t.id FROM task t WHERE ${allOf(where, sql`t.id <> ${id}`, from)} ORDER BY ${order} LIMIT 1)`;
    const [next] = await queryAfresh<[{ id: string | null }]>(
      db,
      sql`SELECT coalesce(${first(current && past(current))}, ${first()}) AS id`,
    );
    return next;
  },
});

const ReviewCounts = z.object({
  queue: z.int(),
  approval: z.int(),
  questioned: z.int(),
  changes: z.int(),
  mirrored: z.int(),
  spans: z.int(),
  ownWork: z.boolean().describe('A task has been made here, and not only mirrored'),
});

export const countReviews = verb({
  summary: 'Count what there is to review',
  allow: ['viewer'],
  input: TaskFilter,
  output: ReviewCounts,
  async run(ctx, filter) {
    const ofTeam = await inTeamQueues(ctx);
    const on = (shelf: keyof typeof shelves) =>
      countedTasks(filter, allOf(shelves[shelf], taskFilter(filter), filter.queue === undefined && ofTeam));
    const [counts] = await queryAfresh<[z.infer<typeof ReviewCounts>]>(
      ctx.db,
      sql`
      SELECT ${on('queue')} AS queue, ${on('approval')} AS approval, ${on('questioned')} AS questioned, ${on('changes')} AS changes,
        ${on('mirrored')} AS mirrored, ${boundedCount(sql`span_trace WHERE standalone`)} AS spans,
        EXISTS (SELECT FROM task t WHERE ${allOf(sql`t."sourceId" IS NULL`, ofTeam)}) AS "ownWork"`,
    );
    return counts;
  },
});
