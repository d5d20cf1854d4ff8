import { ById, Nothing } from '../../model/fields';
import { WorkspaceInUse } from '../../model/workspace';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { fence, lockAttempt } from '../transitions/fence';
import { storeOf } from './store-of';

export const keepWorkspace = verb({
  summary: "Keep an attempt's task to its daemon's store, where its branch or conversation now is",
  allow: ['daemon', 'attempt'],
  input: ById.extend(WorkspaceInUse.shape),
  output: Nothing,
  run: (ctx, { id, branch }) =>
    commit(ctx, async (tx) => {
      const { task } = fence(await lockAttempt(tx, ctx.principal, id), 'workspace');
      const place = { storeId: await storeOf(tx, id), branch: branch ?? null, isFresh: false };
      const noBranch = { base: null, commit: null, attemptId: null };
      await tx.db.workspace.upsert({
        where: { taskId: task.id },
        create: { taskId: task.id, ...place },
        update: branch ? place : { ...place, ...noBranch },
      });
      return {};
    }),
});
