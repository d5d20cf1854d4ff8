import { parentOf } from '../../engine/readers/waits-for';
import { lockTasksWhere } from '../../engine/transitions/task-rows';
import { loopingChainLength } from '../../model/chain';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import type { ChainRow } from './open-work';

/** Whether `task t` is an open end of a chain that is long enough to be a loop. The index `task_chained` serves it. */
export const endsLongChain = Prisma.sql`
  t."chainLength" >= ${Prisma.raw(String(loopingChainLength))} AND t.state <> 'done' AND t.state <> 'cancelled'`;

/** The last few of a chain may still be running, since a task spawns before it completes. */
const unfinishedAllowed = 5;

/**
 * The open tasks whose nearest finished forebears all gave one result. An empty result says nothing of what was done, so
 * there the payloads must be the same as well.
 */
export const loadChains = (db: Db) => db.$queryRaw<ChainRow[]>`
  SELECT t.id AS "taskId", t."chainLength" AS length, same.*, (SELECT "createdAt" FROM task WHERE id = t."rootId") AS since
  FROM task t, LATERAL (
    WITH RECURSIVE line (id, step) AS (
      SELECT t.id, 0
      UNION ALL
      SELECT parent.id, step + 1 FROM line, LATERAL (${parentOf(Prisma.sql`line.id`)}) parent
      WHERE step < least(t."chainLength", ${loopingChainLength + unfinishedAllowed}::int)),
    finished AS (
      SELECT left(result, 300) AS result,
        md5(result || CASE WHEN result IN ('null', '{}', '""', '{"output": ""}') THEN coalesce(payload::text, '') ELSE '' END) AS digest
      FROM line, LATERAL (
        SELECT p.payload, coalesce(a.result::text, 'null') AS result FROM task p JOIN attempt a ON a.id = p."resultAttemptId"
        WHERE p.id = line.id OFFSET 0) p
      ORDER BY step LIMIT ${loopingChainLength})
    SELECT min(result) AS result, min(digest) AS digest FROM finished
    HAVING count(*) = ${loopingChainLength} AND count(DISTINCT digest) = 1) same
  WHERE ${endsLongChain}`;

/**
 * Keeps every long chain from growing until the transaction ends. A task may spawn the next while we wait for its lock,
 * so this goes on until it finds no new one.
 */
export async function lockChains(tx: Tx): Promise<void> {
  const locked = new Set<string>();
  for (let before = -1; locked.size > before;) {
    before = locked.size;
    const open = await tx.db.$queryRaw<{ id: string }[]>`SELECT id FROM task t WHERE ${endsLongChain}`;
    for (const { id } of open) locked.add(id);
    await lockTasksWhere(tx, Prisma.sql`t.id = ANY(${[...locked]}::text[])`);
  }
}
