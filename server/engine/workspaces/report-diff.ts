import { ById, Nothing } from '../../model/fields';
import { NewDiff } from '../../model/workspace';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { fence, lockAttempt } from '../transitions/fence';
import { storeOf } from './store-of';

export const reportDiff = verb({
  summary: "Report how an attempt leaves its task's branch, for reviewers to read",
  allow: ['daemon', 'attempt'],
  input: ById.extend(NewDiff.shape),
  output: Nothing,
  run: (ctx, { id: attemptId, ...diff }) =>
    commit(ctx, async (tx) => {
      const { task } = fence(await lockAttempt(tx, ctx.principal, attemptId), 'diff');
      const { branch, base } = diff;
      const place = {
        storeId: await storeOf(tx, attemptId),
        branch,
        base,
        commit: diff.commit,
        attemptId,
        isFresh: false,
      };
      await tx.db.diff.upsert({
        where: { attemptId },
        create: { attemptId, ...diff },
        update: diff,
        select: { attemptId: true },
      });
      await tx.db.workspace.upsert({
        where: { taskId: task.id },
        create: { taskId: task.id, ...place },
        update: place,
      });
      tx.hint('changed:tasks');
      return {};
    }),
});
