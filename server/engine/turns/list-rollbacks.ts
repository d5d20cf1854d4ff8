import { page } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import { Rollback, RollbackQuery } from '../../model/turn';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { loadRollbacks } from '../readers/rollback';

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
    return toPage(await loadRollbacks(db, where, limit + 1), limit, jsonBytes);
  },
});
