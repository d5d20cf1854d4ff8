import { type Totals, toUsage, unlessMirrored, type Usage } from '../../model/spend';
import type { Db } from '../../platform/database';
import { type Brief, Prisma } from '../../platform/generated/client';
import { eachOf } from '../../platform/plans';

const { sql } = Prisma;

/** The columns of `Totals`, summed over rows of `spend s`. */
export const sums = sql`
  count(*)::int AS calls,
  count(*) FILTER (WHERE s.reused)::int AS "reusedCalls",
  count(*) FILTER (WHERE s.reported)::int AS "reportedCalls",
  count(*) FILTER (WHERE s.uncounted)::int AS "uncountedCalls",
  count(*) FILTER (WHERE s.unpriced)::int AS "unpricedCalls",
  coalesce(sum(s."inputTokens"), 0) AS "inputTokens",
  coalesce(sum(s."outputTokens"), 0) AS "outputTokens",
  coalesce(sum(s."costUsd"), 0) AS "costUsd"`;

/** A queue's day is a day in UTC, so that every server and every reader agrees on it. */
export const dayOf = (time: Prisma.Sql) => sql`to_char(${time} AT TIME ZONE 'UTC', 'YYYY-MM-DD')`;
export const dayAt = (time: Date) => time.toISOString().slice(0, 10);

/** The `Totals` of the rows of `spend s` that meet a condition, as JSON. */
const spentWhere = (where: Prisma.Sql) =>
  sql`(SELECT to_json(totals) FROM (SELECT ${sums} FROM spend s WHERE ${where}) totals)`;

/** The running `Totals` of a task, a brief or a queue's day, as JSON. Null before its first call. */
export const totalOf = (owner: Prisma.Sql, day = sql`''`) =>
  sql`(SELECT to_json(total) FROM spend_total total WHERE owner = ${owner} AND day = ${day})`;

/**
 * The calls that only spans tell of, in those attempts `a` that have nothing in the ledger. Their tokens are shown,
 * and they have no cost, since any agent can send a span.
 */
const tracedWhere = (where: Prisma.Sql) => sql`(
  SELECT json_build_object(
    'calls', count(*) FILTER (WHERE kind = 'model'),
    'uncountedCalls', count(*) FILTER (WHERE kind = 'model' AND status <> 'error' AND "inputTokens" IS NULL),
    'unpricedCalls', count("inputTokens"),
    'inputTokens', sum("inputTokens"), 'outputTokens', sum("outputTokens"))
  FROM span WHERE NOT "tokensBelow" AND (kind = 'model' OR "inputTokens" > 0 OR "outputTokens" > 0)
    AND "attemptId" = ANY(ARRAY(
      SELECT a.id FROM attempt a WHERE ${where} AND NOT EXISTS (SELECT FROM spend WHERE "attemptId" = a.id OFFSET 0))))`;

/** Mirrored work has no running totals, which are for our caps. Nor is a team shown that of a brief which it shares. */
const totalOrSum = (attempts: Prisma.Sql) =>
  sql`coalesce(${totalOf(sql`t.id`)}, ${spentWhere(sql`s."attemptId" = ANY(ARRAY(SELECT a.id FROM attempt a WHERE ${attempts}))`)})`;

const partsOf = (attempts: Prisma.Sql) =>
  sql`json_build_array(${totalOrSum(attempts)}, ${tracedWhere(attempts)})`;

/** What `toUsage` adds up. */
export type UsageParts = (Partial<Totals> | null)[];

/** The `UsageParts` of `task t`, with all that it spawned. */
export const taskUsage = partsOf(sql`a."taskId" = t.id`);

async function usageById(db: Db, ids: string[], parts: Prisma.Sql): Promise<(id: string) => Usage> {
  const rows =
    ids.length === 0
      ? []
      : await db.$queryRaw<{ id: string; parts: UsageParts }[]>`
          SELECT t.id, ${parts} AS parts FROM ${eachOf(ids)} t (id)`;
  const found = new Map(rows.map(({ id, parts }) => [id, parts]));
  return (id) => toUsage(found.get(id));
}

export const usageOfTasks = (db: Db, ids: string[]) => usageById(db, ids, taskUsage);

export const usageOfAttempts = (db: Db, ids: string[]) =>
  usageById(
    db,
    ids,
    sql`json_build_array(${spentWhere(sql`s."attemptId" = t.id`)}, ${tracedWhere(sql`a.id = t.id`)})`,
  );

/** The usage of those of these gateway calls that are in the ledger, by the id of their span. */
export const usageOfCalls = (db: Db, ids: string[]) => usageGroupedBy(db, sql`s.id`, ids, sql`true`);

/** What daemons reported for these attempts, which no span accounts for. */
export const reportedUsage = (db: Db, attemptIds: string[]) =>
  usageGroupedBy(db, sql`s."attemptId"`, attemptIds, sql`s.reported`);

async function usageGroupedBy(db: Db, key: Prisma.Sql, ids: string[], where: Prisma.Sql) {
  if (ids.length === 0) return new Map<string, Usage>();
  const rows = await db.$queryRaw<{ id: string; totals: Totals }[]>`
    SELECT id, to_json(totals) AS totals FROM (
      SELECT ${key} AS id, ${sums} FROM spend s WHERE ${key} = ANY(${ids}::text[]) AND ${where} GROUP BY 1) totals`;
  return new Map(rows.map(({ id, totals }) => [id, toUsage([totals])]));
}

export async function usageOfBrief(db: Db, { id, sourceId }: Pick<Brief, 'id' | 'sourceId'>): Promise<Usage> {
  const usageOf = await usageById(
    db,
    [id],
    partsOf(sql`a."taskId" IN (SELECT id FROM task WHERE "briefId" = ${id})`),
  );
  return unlessMirrored(usageOf(id), sourceId);
}

/** What the calls that an attempt began at or after a moment have used. */
export async function spentSince(db: Db, attemptId: string, since: Date): Promise<Usage> {
  const [{ totals }] = await db.$queryRaw<[{ totals: Totals }]>`
    SELECT ${spentWhere(sql`s."attemptId" = ${attemptId} AND s.at >= ${since}::timestamptz`)} AS totals`;
  return toUsage([totals]);
}
