import * as z from 'zod';
import { ById, Ids } from '../model/fields';
import { BlockCause, failureCauses, TaskState } from '../model/task';
import { clip } from '../model/text';
import type { Db } from '../platform/database';
import { byId, idsOf } from '../platform/group';
import { verb } from '../platform/verb';
import { briefTrouble } from './brief-trouble';
import { type Arrow, findFolds } from './fold-graph';
import { trimGraph } from './trim-graph';

const maxTasks = 20_000;
const maxDependencies = 100_000;
const maxSeeds = 100;

const Node = z.object({
  id: z.string(),
  count: z.int().describe('More than 1 for a fold, which the rest describes by its first task'),
  title: z.string(),
  queue: z.string(),
  state: TaskState,
  cause: BlockCause.nullable(),
  failedForGood: z.boolean(),
  trouble: z.enum(['stuck', 'held_up']).nullable(),
  outside: z.boolean().describe('It is not of this brief, but one of those depends on it'),
});

const hasGivenUp = (node?: z.infer<typeof Node>) =>
  node?.state === 'cancelled' || failureCauses.some((cause) => cause === node?.cause);

export const getBriefGraph = verb({
  summary: "A brief's dependencies, folded to a size that can be drawn, with the blocking path marked",
  allow: ['viewer'],
  input: ById.extend({ opened: Ids.default([]) }),
  output: z.object({
    nodes: z.array(Node),
    arrows: z.array(
      z.object({ from: z.string(), to: z.string(), blocking: z.boolean(), optional: z.boolean() }),
    ),
    omittedCount: z.int().describe("The brief's tasks that are neither drawn nor in a fold"),
  }),
  async run(ctx, { id: briefId, opened }) {
    const [{ tasks, arrows }, { troubleOf }, total] = await Promise.all([
      loadGraph(ctx.db, briefId),
      briefTrouble(ctx, briefId),
      ctx.db.task.count({ where: { briefId } }),
    ]);
    const nodes = tasks.map((task) => ({ ...task, count: 1, trouble: troubleOf.get(task.id) ?? null }));
    const likeness = ({ state, cause, failedForGood, trouble, outside }: (typeof nodes)[number]) =>
      `${state} ${failedForGood} ${cause} ${trouble} ${outside}`;

    const foldOf = new Map<string, string>();
    for (const [first, ...others] of findFolds(nodes, arrows, likeness, new Set(opened))) {
      if (!first) continue;
      first.count += others.length;
      for (const { id } of others) foldOf.set(id, first.id);
    }
    const shown = nodes.filter(({ id }) => !foldOf.has(id));
    const joined = arrows
      .map(({ from, to, optional }) => ({
        from: foldOf.get(from) ?? from,
        to: foldOf.get(to) ?? to,
        optional,
      }))
      .filter(({ from, to }) => from !== to);

    const trimmed = trimGraph(
      idsOf([...shown.filter(({ state }) => state !== 'done'), ...shown]),
      idsOf(shown.filter(({ trouble }) => trouble === 'stuck').slice(0, maxSeeds)),
      [...new Map(joined.map((arrow) => [`${arrow.from} ${arrow.to}`, arrow])).values()],
    );
    const drawn = byId(shown.filter(({ id }) => trimmed.kept.has(id)));
    const blocks = ({ from, to, optional }: Arrow) =>
      !(optional && hasGivenUp(drawn.get(from))) &&
      Boolean(drawn.get(to)?.trouble && (drawn.get(from)?.trouble ?? drawn.get(from)?.state === 'cancelled'));
    return {
      nodes: [...drawn.values()].map((node) => ({ ...node, title: clip(node.title, 200) })),
      arrows: trimmed.arrows.map((arrow) => ({
        ...arrow,
        optional: arrow.optional ?? false,
        blocking: blocks(arrow),
      })),
      omittedCount: [...drawn.values()].reduce(
        (left, { outside, count }) => left - (outside ? 0 : count),
        total,
      ),
    };
  },
});

/** Past the limits, finished tasks are the first to be left out. */
async function loadGraph(db: Db, briefId: string) {
  const dependencies = await db.$queryRaw<Arrow[]>`
    SELECT d."dependsOnId" AS "from", d."taskId" AS "to", d.optional FROM task t JOIN dependency d ON d."taskId" = t.id
    WHERE t."briefId" = ${briefId} ORDER BY t.state = 'done', 2, 1 LIMIT ${maxDependencies}`;
  const tasks = await db.$queryRaw<Omit<z.infer<typeof Node>, 'count' | 'trouble'>[]>`
    SELECT * FROM (
      SELECT id, title, queue, state::text, "blockCause"::text AS cause,
        "failedForGood" AND state = 'cancelled' AS "failedForGood",
        "briefId" IS DISTINCT FROM ${briefId} AS outside
      FROM task WHERE id IN (
        SELECT id FROM task WHERE "briefId" = ${briefId}
        UNION ALL SELECT unnest(${dependencies.map(({ from }) => from)}::text[]))
      ORDER BY state = 'done', id LIMIT ${maxTasks}
    ) chosen ORDER BY id`;
  const loaded = new Set(idsOf(tasks));
  return { tasks, arrows: dependencies.filter(({ from, to }) => loaded.has(from) && loaded.has(to)) };
}
