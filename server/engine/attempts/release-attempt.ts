import { Release } from '../../model/attempt';
import { ById } from '../../model/fields';
import { backOffMs } from '../../model/settle';
import { Task } from '../../model/task';
import { verb } from '../../platform/verb';
import { reportEnding } from './ending';

export const releaseAttempt = verb({
  summary: 'Give the task back without a failure',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Release.shape),
  output: Task,
  run: (ctx, { id, reason, retryAfterMs, backOff }) =>
    reportEnding(ctx, id, 'released', ({ task }) => ({
      error: reason,
      retryAfterMs: retryAfterMs ?? (backOff ? backOffMs(task.retryDelayMs, task.fruitlessAttempts + 1) : 0),
    })),
});
