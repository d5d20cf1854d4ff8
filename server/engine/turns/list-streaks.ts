import * as z from 'zod';
import { Flag, Name, page } from '../../model/fields';
import { limits } from '../../model/limits';
import { jsonBytes } from '../../model/text';
import { Rollback, RollbackQuery } from '../../model/turn';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import { toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { loadRollbacks, toolAtFault } from '../readers/rollback';

const { sql } = Prisma;

/** Abandoned turns do not count toward the limit, so a streak can be as long as its attempt. */
const shownMembers = 20;

const Streak = z.object({
  id: z.string().describe('Of its last rollback'),
  length: z.int(),
  spiral: z.boolean(),
  limitReached: z.boolean(),
  sourceName: z.string().nullable(),
  revision: z.int().nullable().describe('The revision that a brief revert made'),
  rollbacks: z.array(Rollback).describe('The last 20, oldest first'),
});

/** Joins to `rollback last` and its `turn t` the ids of the run of rollbacks that it ends, in order. */
const run = sql`LATERAL (
  SELECT array_agg(r.id ORDER BY earlier.number) AS ids, bool_or(r."falseDuplicate") AS spiral
  FROM turn earlier JOIN rollback r ON r."turnId" = earlier.id
  WHERE (earlier."attemptId", earlier.scope) = (t."attemptId", t.scope) AND earlier.number <= t.number
    AND earlier.number > coalesce((
      SELECT max(number) FROM turn kept
      WHERE (kept."attemptId", kept.scope) = (t."attemptId", t.scope) AND kept.number < t.number
        AND NOT EXISTS (SELECT FROM rollback WHERE "turnId" = kept.id)), 0)
) run`;

export const listStreaks = verb({
  summary:
    'List runs of rolled-back turns, with brief reverts and undone actions as runs of one, newest first',
  allow: ['viewer'],
  input: RollbackQuery.extend({ tool: Name.optional(), spiral: Flag.optional() }),
  output: page(Streak),
  async run({ db }, { limit, cursor, taskId, kind, cause, tool, spiral }) {
    const member = allOf(cause && sql`r.cause = ${cause}`, tool && sql`${toolAtFault} = ${tool}`);
    const where = allOf(
      cursor && sql`last.id < ${cursor}`,
      taskId && sql`last."taskId" = ${taskId}`,
      kind && sql`last.kind = ${kind}::"RollbackKind"`,
      spiral && sql`run.spiral`,
      (cause || tool) &&
        sql`EXISTS (SELECT FROM rollback r WHERE r.id = ANY(coalesce(run.ids, ARRAY[last.id])) AND ${member})`,
    );
    // A source has its own rollback limit and reports only that the task reached it, so the longest streak is taken
    // to have.
    const rows = await db.$queryRaw<
      (Omit<z.infer<typeof Streak>, 'length' | 'rollbacks'> & { ids: string[] })[]
    >`
      SELECT last.id, coalesce(run.ids, ARRAY[last.id]) AS ids, coalesce(run.spiral, false) AS spiral,
        (SELECT name FROM source WHERE id = task."sourceId") AS "sourceName",
        (SELECT max(number) FROM brief_revision
          WHERE ("briefId", "createdAt") = (last."briefId", last.at) AND "revertedTo" IS NOT NULL) AS revision,
        coalesce(CASE WHEN task."sourceId" IS NULL THEN last.streak >= ${limits.rollbackStreak}
          ELSE task.external -> 'rollbackLimitReached' = 'true'
            AND last.streak = (SELECT max(streak) FROM rollback WHERE "taskId" = task.id) END, false) AS "limitReached"
      FROM rollback last LEFT JOIN turn t ON t.id = last."turnId" LEFT JOIN task ON task.id = last."taskId", ${run}
      WHERE ${where} AND NOT EXISTS (
        SELECT FROM turn next JOIN rollback ON rollback."turnId" = next.id
        WHERE (next."attemptId", next.scope, next.number) = (t."attemptId", t.scope, t.number + 1))
      ORDER BY last.id DESC LIMIT ${limit + 1}`;

    const shown = rows.flatMap(({ ids }) => ids.slice(-shownMembers));
    const rollbacks = byId(await loadRollbacks(db, sql`r.id = ANY(${shown}::text[])`, shown.length));
    const streaks = rows.map(({ ids, ...streak }) => ({
      ...streak,
      length: ids.length,
      rollbacks: ids.slice(-shownMembers).flatMap((id) => rollbacks.get(id) ?? []),
    }));
    return toPage(streaks, limit, jsonBytes);
  },
});
