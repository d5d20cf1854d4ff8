// Tools that list and read work, and the fleet that does it.
import * as z from 'zod';
import { listBriefs } from '../../engine/briefs/list-briefs';
import { listDaemons } from '../../engine/daemons/list-daemons';
import { listQueues } from '../../engine/queues/list-queues';
import { listSchedules } from '../../engine/schedules/list-schedules';
import { listSignals } from '../../engine/signals/list-signals';
import { getSpend } from '../../engine/spend/get-spend';
import { getTask } from '../../engine/tasks/get-task';
import { listTasks } from '../../engine/tasks/list-tasks';
import { getTaskDiff } from '../../engine/workspaces/get-diff';
import { parse } from '../../model/errors';
import { Id, NumberedPageRequest, type Page, SearchText } from '../../model/fields';
import { type Task, TaskFilter } from '../../model/task';
import { shortLine } from '../../model/words';
import type { Context } from '../../platform/context';
import { listActions } from '../../triage/actions/list-actions';
import { pageThatFits, paging, sliceOf, tool } from './tool';

const taskRow = ({ id, title, queue, state, stateSince, briefId, attemptCount, review, ...task }: Task) => ({
  ...{ id, title: shortLine(title), queue, state, stateSince, briefId, attemptCount, review },
  blockCause: task.block?.cause,
  lastError: task.lastError ? shortLine(task.lastError) : undefined,
  costUsd: task.usage.costUsd,
});

type Lister = (ctx: Context, query: { q?: string; limit: number; cursor?: string }) => Promise<Page<unknown>>;

/** For a verb that has no pages and no search. */
const byName =
  (list: (ctx: Context, input: object) => Promise<{ items: { name: string }[] }>): Lister =>
  async (ctx, { q = '', limit, cursor }) => {
    const { items } = await list(ctx, {});
    const named = items.filter(({ name }) => name.toLowerCase().includes(q.toLowerCase()));
    return sliceOf(named, limit, parse(NumberedPageRequest, { cursor }).cursor);
  };

const listers = {
  daemons: (ctx, query) => listDaemons(ctx, { ...query, newest: true }),
  queues: listQueues,
  signals: (ctx, { q, ...query }) => listSignals(ctx, { ...query, kind: q, order: 'newest' }),
  briefs: listBriefs,
  schedules: byName(listSchedules),
  actions: listActions,
} satisfies Record<string, Lister>;

export const workTools = {
  list_tasks: tool({
    description:
      'List or search tasks, newest first, one short row each. `q` finds a task by its title, error or result, and `review: "none"` gives the results that wait for review.',
    allow: listTasks.allow,
    input: TaskFilter.extend(paging),
    run: (ctx, query) =>
      pageThatFits(query.limit, async (limit) => {
        const { items, nextCursor } = await listTasks(ctx, { ...query, limit, order: 'newest' });
        return { items: items.map(taskRow), nextCursor };
      }),
  }),

  get_task: tool({
    description:
      'One task: its payload, state, result or error, cost, dependencies, children and latest attempts. With `diff`, in their place, the changes that it made to a repository.',
    allow: getTask.allow,
    input: z.strictObject({ id: Id, diff: z.boolean().default(false) }),
    async run(ctx, { id, diff }) {
      if (diff) return { data: await getTaskDiff(ctx, { id }) };
      const task = await getTask(ctx, { id });
      return { data: { ...task, attempts: task.attempts.slice(-5) } };
    },
  }),

  list_records: tool({
    description:
      'List the rest of the system: `daemons` (the workers, with their state, host and version), `queues` (depth, pauses, who serves them), `signals` (messages and questions), `briefs` (what was asked for), `schedules`, or `actions` (the audit log, whose ids `undo` takes).',
    allow: ['viewer'],
    input: z.strictObject({
      kind: z.enum(Object.keys(listers) as (keyof typeof listers)[]),
      q: SearchText.optional().describe('Only those with this text. For signals, of this kind'),
      ...paging,
    }),
    run: (ctx, { kind, ...query }) =>
      pageThatFits<Page<unknown>>(query.limit, (limit) => listers[kind](ctx, { ...query, limit })),
  }),

  get_spend: tool({
    description:
      'What model calls cost over some days, by queue, model or brief, with the part that failed attempts and rolled-back turns wasted. A cost of null is unknown, and not zero.',
    allow: getSpend.allow,
    input: getSpend.input,
    async run(ctx, input) {
      const { days, groups, ...totals } = await getSpend(ctx, input);
      return {
        data: {
          ...totals,
          costUsdByDay: Object.fromEntries(days.map(({ day, usage }) => [day, usage.costUsd])),
          groups: groups.map(({ days, ...group }) => group),
        },
      };
    },
  }),
};
