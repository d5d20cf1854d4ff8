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

/** The caps over a task's calls in a queue. The function is defined in the migration `caps`, which says why. */
export const capsOver = (taskId: Prisma.Sql, queue: Prisma.Sql, now: Date) =>
  sql`caps_over(${taskId}, ${queue}, ${dayAt(now)})`;

/** Whether a row `c` of `capsOver` is reached. The double is cast first, so that $2.40 reaches a cap of 2.4. */
export const isReached = sql`(c."costUsd" >= c."maxCostUsd"::numeric OR c.tokens >= c."maxTokens")`;

/** The caps over each of these tasks, the widest last. */
export async function loadCaps(db: Db, tasks: { id: string; queue: string }[], now: Date) {
  if (tasks.length === 0) return (): Cap[] => [];
  const rows = await db.$queryRaw<(Omit<Cap, 'usage'> & { taskId: string; totals: Totals | null })[]>`
    SELECT t.id AS "taskId", c.kind, c.id, c.title, c."maxCostUsd", c."maxTokens", ${totalOf(sql`c.id`, sql`c.day`)} AS totals
    FROM unnest(${tasks.map(({ id }) => id)}::text[], ${tasks.map(({ queue }) => queue)}::text[]) t (id, queue),
      ${capsOver(sql`t.id`, sql`t.queue`, now)} c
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
