import { Completion } from '../../model/attempt';
import { ById } from '../../model/fields';
import { Task } from '../../model/task';
import { verb } from '../../platform/verb';
import { reportEnding } from './ending';

export const completeAttempt = verb({
  summary: 'Report a result',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Completion.shape),
  output: Task,
  run: (ctx, { id, ...completion }) => reportEnding(ctx, id, 'completed', () => completion),
});
