import { page } from '../model/fields';
import { jsonBytes } from '../model/text';
import { Rollback, RollbackQuery } from '../model/turn';
import { allOf } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { toPage } from '../platform/paging';
import { verb } from '../platform/verb';

const { sql } = Prisma;

export const listRollbacks = verb({
  summary: 'List turn rollbacks, brief reverts and undone actions, newest first',
  allow: ['viewer'],
  input: RollbackQuery,
  output: page(Rollback),
  async run({ db }, { limit, cursor, taskId, kind, cause }) {
    const where = allOf(
      cursor && sql`r.id < ${cursor}`,
      taskId && sql`r."taskId" = ${taskId}`,
      kind && sql`r.kind = ${kind}::"RollbackKind"`,
      cause && sql`r.cause = ${cause}`,
    );
    const rows = await db.$queryRaw<(Omit<Rollback, 'at'> & { at: Date })[]>`
      SELECT r.id, r.kind, r.at, r.actor, r.cause, r.detail, r."taskId", r."actionId", r."turnId", r.scope, r.streak,
        r."falseDuplicate", coalesce(r."briefId", task."briefId") AS "briefId",
        coalesce(task.title, (SELECT title FROM brief WHERE id = r."briefId")) AS title,
        t."attemptId", t.number AS "turnNumber",
        (SELECT text FROM feedback WHERE id = r."feedbackId") AS feedback,
        to_jsonb(ARRAY(
          SELECT jsonb_build_object('tool', tool, 'key', left(key, 500)) FROM call WHERE "turnId" = t.id ORDER BY id LIMIT 20
        )) AS discarded,
        CASE
          WHEN next.state <> 'open' THEN next.state = 'committed'
          WHEN (SELECT outcome FROM attempt WHERE id = t."attemptId") IS NOT NULL THEN false
        END AS recovered
      FROM (SELECT * FROM rollback r WHERE ${where} ORDER BY id DESC LIMIT ${limit + 1}) r
      LEFT JOIN task ON task.id = r."taskId"
      LEFT JOIN turn t ON t.id = r."turnId"
      LEFT JOIN turn next ON (next."attemptId", next.scope, next.number) = (t."attemptId", t.scope, t.number + 1)
      ORDER BY r.id DESC`;
    return toPage(
      rows.map((row) => ({ ...row, at: row.at.toISOString() })),
      limit,
      jsonBytes,
    );
  },
});
