import { exactDollars } from '../../model/dollars';
import {
  type Caps,
  formatCost,
  hasReached,
  leftOf,
  tokensOf,
  type Totals,
  toUsage,
  type Usage,
} from '../../model/spend';
import { quoted } from '../../model/words';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import { selfAndAncestors } from './ancestors';
import { dayAt, totalOf } from './usage';

const { sql } = Prisma;

/** A task, brief or queue that has a cap, and what it has used of it. For a queue, that is today. */
export interface Cap extends Caps {
  kind: 'task' | 'brief' | 'queue';
  /** For a queue, its name. */
  id: string;
  title: string;
  usage: Usage;
}

/** Whether a row `c` with caps has reached one. A double is cast first, so that $2.40 reaches a cap of 2.4. */
export const isReached = (owner: Prisma.Sql, day: Prisma.Sql) => sql`(
  SELECT coalesce(sum("costUsd"), 0) >= c."maxCostUsd"::numeric
    OR coalesce(sum("inputTokens" + "outputTokens"), 0) >= c."maxTokens"
  FROM spend_total WHERE owner = ${owner} AND day = ${day})`;

/**
 * A query for the caps over a task's calls in a queue: its own, its ancestors', their brief's and the queue's. An
 * attempt can spawn a task outside its brief, which is why the brief is looked for in the whole line.
 */
export const capsOver = (taskId: Prisma.Sql, queue: Prisma.Sql, now: Date) => sql`
  WITH line AS (
    SELECT id, title, "briefId", "maxCostUsd", "maxTokens" FROM task WHERE id = ANY(ARRAY(${selfAndAncestors(taskId)})))
  SELECT * FROM (
    SELECT 'task' AS kind, id, title, '' AS day, "maxCostUsd", "maxTokens" FROM line
    UNION ALL SELECT 'brief', id, title, '', "maxCostUsd", "maxTokens" FROM brief
      WHERE id = (SELECT max("briefId") FROM line)
    UNION ALL SELECT 'queue', name, name, ${dayAt(now)}::text, "maxDailyCostUsd", "maxDailyTokens" FROM queue
      WHERE name = ${queue}
  ) caps WHERE "maxCostUsd" IS NOT NULL OR "maxTokens" IS NOT NULL`;

/** The caps over each of these tasks, the widest last. */
export async function loadCaps(db: Db, tasks: { id: string; queue: string }[], now: Date) {
  if (tasks.length === 0) return (): Cap[] => [];
  const rows = await db.$queryRaw<(Omit<Cap, 'usage'> & { taskId: string; totals: Totals | null })[]>`
    SELECT t.id AS "taskId", c.kind, c.id, c.title, c."maxCostUsd", c."maxTokens", ${totalOf(sql`c.id`, sql`c.day`)} AS totals
    FROM unnest(${tasks.map(({ id }) => id)}::text[], ${tasks.map(({ queue }) => queue)}::text[]) t (id, queue),
      LATERAL (${capsOver(sql`t.id`, sql`t.queue`, now)}) c
    ORDER BY array_position('{task,brief,queue}', c.kind), c.id DESC`;
  const caps = new Map<string, Cap[]>(tasks.map(({ id }) => [id, []]));
  for (const { taskId, totals, ...cap } of rows) caps.get(taskId)?.push({ ...cap, usage: toUsage([totals]) });
  return (taskId: string) => caps.get(taskId) ?? [];
}

/** The caps of those of these tasks, briefs or queues that have one, by id. */
export async function loadOwnCaps(
  db: Db,
  kind: Cap['kind'],
  ids: string[],
  now: Date,
): Promise<Map<string, Cap>> {
  const owners = {
    task: sql`SELECT id, title, '', "maxCostUsd", "maxTokens" FROM task`,
    brief: sql`SELECT id, title, '', "maxCostUsd", "maxTokens" FROM brief`,
    queue: sql`SELECT name, name, ${dayAt(now)}::text, "maxDailyCostUsd", "maxDailyTokens" FROM queue`,
  };
  const rows = await db.$queryRaw<(Omit<Cap, 'kind' | 'usage'> & { totals: Totals | null })[]>`
    SELECT id, title, "maxCostUsd", "maxTokens", ${totalOf(sql`c.id`, sql`c.day`)} AS totals
    FROM (${owners[kind]}) c (id, title, day, "maxCostUsd", "maxTokens")
    WHERE id = ANY(${ids}::text[]) AND coalesce("maxCostUsd", "maxTokens") IS NOT NULL`;
  return byId(rows.map(({ totals, ...cap }) => ({ ...cap, kind, usage: toUsage([totals]) })));
}

/**
 * A query for the queues that have a daily cap. Where the latest day with any spend reached it, `until` is the end of
 * that day. A daily cap is never 0, so no other day can have reached it.
 */
export const cappedQueues = sql`
  SELECT name, (
    SELECT CASE WHEN "costUsd" >= "maxDailyCostUsd"::numeric OR "inputTokens" + "outputTokens" >= "maxDailyTokens"
      THEN (nullif(day, '')::date + 1)::timestamp AT TIME ZONE 'UTC' END
    FROM spend_total WHERE owner = name ORDER BY day DESC LIMIT 1) AS until
  FROM queue WHERE coalesce("maxDailyCostUsd", "maxDailyTokens") IS NOT NULL`;

/** The cap that keeps a task blocked, if one does. A queue's cap only keeps it from being claimed. */
export const blockingCap = (caps: Cap[]) => caps.find((cap) => cap.kind !== 'queue' && hasReached(cap));

/** Such as "Brief “Q3” has spent $2.40, and its cap is $2.00." */
export function describeReached(cap: Cap): string {
  const { kind, maxCostUsd, maxTokens, usage } = cap;
  const [when, name] = kind === 'queue' ? [' today', 'daily cap'] : ['', 'cap'];
  const count = (tokens: number) => tokens.toLocaleString('en');
  return maxCostUsd !== null && (leftOf(cap).costUsd ?? 1) <= 0
    ? `${nameOf(cap)} has spent ${formatCost(usage)}${when}, and its ${name} is ${exactDollars(maxCostUsd)}.`
    : `${nameOf(cap)} has used ${count(tokensOf(usage))} tokens${when}, and its ${name} is ${count(maxTokens ?? 0)}.`;
}

const nouns = { task: 'Task', brief: 'Brief', queue: 'Queue' };
export const nameOf = ({ kind, title }: Pick<Cap, 'kind' | 'title'>) => `${nouns[kind]} ${quoted(title)}`;
