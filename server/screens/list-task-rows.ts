import { page } from '../model/fields';
import { TaskQuery } from '../model/task';
import { allOf } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { idsOf } from '../platform/group';
import { toPage } from '../platform/paging';
import { verb } from '../platform/verb';
import { loadTaskRows, TaskRow } from './task-rows';
import { TaskScope, taskScope } from './task-scope';

export const listTaskRows = verb({
  summary: 'List tasks, each with what it holds up',
  allow: ['viewer'],
  input: TaskQuery.extend(TaskScope.shape),
  output: page(TaskRow),
  async run(ctx, { limit, cursor, order, ...filter }) {
    const [past, direction] = order === 'oldest' ? ['>', 'ASC'] : ['<', 'DESC'];
    const matching = await ctx.db.$queryRaw<{ id: string }[]>`
      SELECT t.id FROM task t
      WHERE ${allOf(await taskScope(ctx, filter), cursor && Prisma.sql`t.id ${Prisma.raw(past)} ${cursor}`)}
      ORDER BY t.id ${Prisma.raw(direction)} LIMIT ${limit + 1}`;
    const { items, nextCursor } = toPage(matching, limit);
    return { items: await loadTaskRows(ctx, idsOf(items)), nextCursor };
  },
});
