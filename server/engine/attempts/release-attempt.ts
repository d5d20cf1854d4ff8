import { type RateLimited, Release } from '../../model/attempt';
import { ById } from '../../model/fields';
import { troubleKindOf } from '../../model/provider-trouble';
import { backOffMs } from '../../model/settle';
import { Task } from '../../model/task';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import type { LockedAttempt } from '../transitions/attempt-rows';
import { noteRefusal } from '../transitions/provider-refusals';
import { reportEnding } from './ending';

export const releaseAttempt = verb({
  summary: 'Give the task back without a failure',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Release.shape),
  output: Task,
  run: (ctx, { id, reason, retryAfterMs, backOff, rateLimited, interruption }) =>
    reportEnding(ctx, id, 'released', async (attempt, tx) => {
      const { task } = attempt;
      if (rateLimited) await noteReported(tx, attempt, rateLimited);
      const backOffFor =
        backOff && !rateLimited ? backOffMs(task.retryDelayMs, task.fruitlessAttempts + 1) : 0;
      // An agent cannot excuse itself, or its releases would have no limit.
      const excused = interruption === 'shutdown' && !ctx.principal.attempt;
      return {
        error: reason,
        excused,
        late: interruption === 'lease',
        retryAfterMs: retryAfterMs ?? backOffFor,
      };
    }),
});

async function noteReported(tx: Tx, { id, task, queue }: LockedAttempt, report: RateLimited): Promise<void> {
  // The gateway knows the upstream and its wait better than the agent does.
  if ((await tx.db.providerRefusal.count({ where: { taskId: task.id, attemptId: id } })) > 0) return;
  const { error, retryAfterMs, provider = queue } = report;
  const kind = troubleKindOf(error, undefined, retryAfterMs) ?? 'rate_limit';
  const called = { taskId: task.id, attemptId: id, upstream: provider, model: null };
  await noteRefusal(tx, { ...called, kind, error, retryAfterMs, reported: true });
}
