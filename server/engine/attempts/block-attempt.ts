import { Question } from '../../model/attempt';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { blocked } from '../../model/settle';
import { Task } from '../../model/task';
import { clip } from '../../model/text';
import { verb } from '../../platform/verb';
import { reportEnding } from './ending';

export const blockAttempt = verb({
  summary: 'Ask for a person',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Question.shape),
  output: Task,
  run: (ctx, { id, reason }) =>
    reportEnding(ctx, id, 'blocked', () => ({
      error: reason,
      placement: blocked('question', clip(reason, limits.proseLength)),
    })),
});
