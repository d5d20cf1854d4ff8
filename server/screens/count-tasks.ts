import * as z from 'zod';
import { countedTasks } from '../engine/readers/task-page';
import { TaskState } from '../model/task';
import { Prisma } from '../platform/generated/client';
import { queryAfresh } from '../platform/plans';
import { verb } from '../platform/verb';
import { TaskScope, taskScope } from './task-scope';

const { sql, raw, join } = Prisma;

export const countTasks = verb({
  summary: 'How many tasks of each state match a filter, up to a limit',
  allow: ['viewer'],
  input: TaskScope.omit({ state: true }),
  output: z.partialRecord(TaskState, z.int()),
  async run(ctx, filter) {
    const scope = await taskScope(ctx, filter);
    // Each state is spelt out, so that it gets a plan of its own: most tasks are done, and few are anything else.
    const counts = TaskState.options.map(
      (state) =>
        sql`${countedTasks({ ...filter, state }, sql`t.state = ${raw(`'${state}'`)} AND ${scope}`)} AS ${raw(state)}`,
    );
    const [row] = await queryAfresh<[Record<TaskState, number>]>(ctx.db, sql`SELECT ${join(counts)}`);
    return row;
  },
});
