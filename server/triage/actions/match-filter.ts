import * as z from 'zod';
import { daemonFilter } from '../../engine/readers/daemon';
import { signalFilter, signalSearch } from '../../engine/readers/signal';
import { taskFilter } from '../../engine/readers/task-filter';
import { type ActionFilter, actionRules, type ActionType } from '../../model/action';
import { DaemonFilter } from '../../model/daemon';
import { invalid, parse } from '../../model/errors';
import type { MemberKind } from '../../model/target-kind';
import { TaskFilter } from '../../model/task';
import { allOf, containing, type Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';

const { sql } = Prisma;

type Fields = Omit<ActionFilter, 'findingKey' | 'kind'>;

const text = z.string().optional();

const schemas = {
  task: TaskFilter,
  daemon: DaemonFilter.extend({ daemon: text }),
  signal: z.strictObject({
    state: z.enum(['open', 'stale', 'pending', 'delivered']).optional(),
    queue: text,
    q: text,
    words: text,
  }),
  queue: z.strictObject({ state: z.literal('paused').optional(), queue: text, q: text }),
  brief: z.strictObject({ briefId: text, q: text }),
};

const fieldsFor = <Schema extends z.ZodType>(schema: Schema, filter: Fields) =>
  (parse(z.object({ filter: schema }), { filter }) as { filter: z.output<Schema> }).filter;

/** The ids that match, oldest first. What the action could never apply to is left out. */
const queries: Record<MemberKind, (fields: Fields, type: ActionType) => Prisma.Sql> = {
  task: (fields, type) => sql`
    SELECT id FROM task t
    WHERE t.state = ANY(${actionRules[type].taskStates}::text[]::"TaskState"[]) AND ${taskFilter(fieldsFor(schemas.task, fields))}`,

  daemon(fields) {
    const { daemon, ...filter } = fieldsFor(schemas.daemon, fields);
    return sql`SELECT id FROM daemon d WHERE ${allOf(
      sql`d."sourceId" IS NULL`,
      daemon && sql`${daemon} IN (d.name, d.id)`,
      daemonFilter({ ...filter, newest: true }),
    )}`;
  },

  signal(fields) {
    const { state = 'open', queue, ...search } = fieldsFor(schemas.signal, fields);
    return sql`SELECT id FROM signal s WHERE ${allOf(
      signalFilter(state === 'stale' ? { stale: true } : { state }),
      queue && sql`s."toQueue" = ${queue}`,
      signalSearch(search),
    )}`;
  },

  queue(fields) {
    const { state, queue, q } = fieldsFor(schemas.queue, fields);
    return sql`
      SELECT id FROM (
        SELECT name AS id FROM queue
        UNION SELECT unnest(queues) FROM daemon WHERE "supersededAt" IS NULL AND "sourceId" IS NULL
        UNION SELECT queue FROM task WHERE state IN ('blocked', 'waiting', 'ready', 'running') AND "sourceId" IS NULL
      ) known WHERE ${allOf(
        state && sql`id IN (SELECT name FROM queue WHERE "pausedAt" IS NOT NULL)`,
        queue && sql`id = ${queue}`,
        q && sql`id ILIKE ${containing(q)}`,
      )}`;
  },

  brief(fields) {
    const { briefId, q } = fieldsFor(schemas.brief, fields);
    return sql`SELECT id FROM brief WHERE ${allOf(
      sql`"sourceId" IS NULL`,
      briefId && sql`id = ${briefId}`,
      q && sql`title ILIKE ${containing(q)}`,
    )}`;
  },
};

export const matchFilter = async (db: Db, type: ActionType, kind: MemberKind, fields: Fields) =>
  idsOf(await db.$queryRaw<{ id: string }[]>`${queries[kind](fields, type)} ORDER BY id`);

export const memberKindsOf = (type: ActionType) =>
  actionRules[type].targets.filter((kind) => kind !== 'finding');

/** The kind of target that a filter means when it does not say: the first that has all of its fields. */
export function kindOfFilter(type: ActionType, fields: Fields): MemberKind {
  const targets = memberKindsOf(type);
  // Resuming by `queue` means that queue, not a trial of each of its tasks.
  // A host or a version is a daemon's own, and a task's only through its daemon.
  const kinds = type === 'resume' || (fields.host ?? fields.version) ? targets.toReversed() : targets;
  const kind = kinds.length === 1 ? kinds[0] : kinds.find((kind) => schemas[kind].safeParse(fields).success);
  if (!kind) throw invalid('filter', `Describes no ${kinds.join(', nor a ')}`);
  return kind;
}
