import { z } from 'zod';
import { limits } from '../model/limits';
import { TaskState } from '../model/task';
import { verb } from '../platform/verb';
import { TaskScope, taskScope } from './task-scope';

export const countTasks = verb({
  summary: 'How many tasks of each state match a filter, up to a limit',
  allow: ['viewer'],
  input: TaskScope.omit({ state: true }),
  output: z.partialRecord(TaskState, z.int()),
  async run(ctx, filter) {
    const scope = await taskScope(ctx, filter);
    const rows = await ctx.db.$queryRaw<{ state: TaskState; count: number }[]>`
      SELECT wanted::text AS state, (
        SELECT count(*)::int FROM (
          SELECT FROM task t WHERE t.state = wanted AND ${scope} LIMIT ${limits.countedRows + 1}
        ) matching)
      FROM unnest(enum_range(NULL::"TaskState")) wanted`;
    return Object.fromEntries(rows.map(({ state, count }) => [state, count]));
  },
});
