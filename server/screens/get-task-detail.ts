import * as z from 'zod';
import { loadChildren, unfinishedDescendants } from '../engine/readers/children';
import { toFeedback } from '../engine/readers/feedback';
import { parentOf } from '../engine/readers/waits-for';
import { AuditEntry } from '../model/action';
import { notFound } from '../model/errors';
import { Feedback } from '../model/feedback';
import { ById } from '../model/fields';
import type { Services } from '../platform/context';
import { Prisma } from '../platform/generated/client';
import { idsOf } from '../platform/group';
import { verb } from '../platform/verb';
import { loadEntries } from '../triage/actions/audit-entry';
import { loadTaskRows, TaskRow } from './task-rows';

const shownNeighbours = 25;
const shownFeedback = 5;

const Neighbours = z.object({ items: z.array(TaskRow).describe('Unfinished ones first'), total: z.int() });
const Named = z.object({ id: z.string(), title: z.string() });

async function loadNeighbours(services: Services, where: Prisma.TaskWhereInput) {
  const { db } = services;
  // The database sorts states as the schema lists them, with the finished ones last.
  const orderBy = [{ state: 'asc' }, { id: 'asc' }] satisfies Prisma.TaskOrderByWithRelationInput[];
  const first = await db.task.findMany({ where, orderBy, take: shownNeighbours, select: { id: true } });
  const total = first.length < shownNeighbours ? first.length : await db.task.count({ where });
  return { items: total > 0 ? await loadTaskRows(services, idsOf(first)) : [], total };
}

async function loadCancellation(
  { db }: Services,
  { id: taskId, stateSince }: TaskRow,
): Promise<AuditEntry | null> {
  const [event] = await db.$queryRaw<{ id: string }[]>`
    SELECT data ->> 'actionId' AS id FROM event e
    WHERE "taskId" = ${taskId} AND kind = 'action.applied' AND data ->> 'type' = 'cancel' AND "signalId" IS NULL
      AND at >= ${stateSince}::timestamptz
    ORDER BY e.id DESC LIMIT 1`;
  return (event && (await loadEntries(db, { where: event }))[0]) ?? null;
}

async function loadFamily(services: Services, id: string) {
  const { db } = services;
  const [parent = null] = await db.$queryRaw<z.infer<typeof Named>[]>`
    SELECT id, title FROM task WHERE id = (${parentOf(Prisma.sql`${id}`)})`;
  const childIds = idsOf((await loadChildren(db, [id]))(id));
  const [{ count }] = await db.$queryRaw<[{ count: number }]>`
    SELECT count(*)::int FROM (${unfinishedDescendants([id])}) descendants`;
  return {
    parent,
    children:
      childIds.length > 0
        ? await loadNeighbours(services, { id: { in: childIds } })
        : { items: [], total: 0 },
    unfinishedDescendants: count,
  };
}

export const getTaskDetail = verb({
  summary: 'One task with its neighbours. Its payload and result are read apart, since they can be large',
  allow: ['viewer'],
  input: ById,
  output: TaskRow.extend({
    brief: Named.nullable(),
    sourceName: z.string().nullable(),
    resultAttemptId: z.string().nullable(),
    feedback: z.array(Feedback).describe('The latest feedback from people, newest first'),
    cancellation: AuditEntry.nullable().describe('For a cancelled task, the action that cancelled it'),
    dependencies: Neighbours,
    optionalDependencies: Neighbours,
    dependents: Neighbours,
    optionalDependents: Neighbours,
    parent: Named.nullable(),
    children: Neighbours,
    unfinishedDescendants: z.int().describe('What a cancellation would take with it'),
  }),
  async run(ctx, { id }) {
    const { db } = ctx;
    const [task] = await loadTaskRows(ctx, [id]);
    if (!task) throw notFound('task', id);
    const { brief, source, resultAttemptId, blockReason } = await db.task.findUniqueOrThrow({
      where: { id },
      select: {
        resultAttemptId: true,
        blockReason: true,
        brief: { select: { id: true, title: true } },
        source: { select: { name: true } },
      },
    });
    const feedback = await db.feedback.findMany({
      where: { taskId: id, kind: { notIn: ['failure', 'rollback', 'timeout'] } },
      orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
      take: shownFeedback,
    });
    return {
      ...task,
      feedback: feedback.map(toFeedback),
      block: task.block && { ...task.block, reason: blockReason ?? task.block.reason },
      brief,
      sourceName: source?.name ?? null,
      resultAttemptId,
      cancellation: task.state === 'cancelled' ? await loadCancellation(ctx, task) : null,
      dependencies: await loadNeighbours(ctx, { dependents: { some: { taskId: id, optional: false } } }),
      optionalDependencies: await loadNeighbours(ctx, {
        dependents: { some: { taskId: id, optional: true } },
      }),
      dependents: await loadNeighbours(ctx, { dependencies: { some: { dependsOnId: id, optional: false } } }),
      optionalDependents: await loadNeighbours(ctx, {
        dependencies: { some: { dependsOnId: id, optional: true } },
      }),
      ...(await loadFamily(ctx, id)),
    };
  },
});
