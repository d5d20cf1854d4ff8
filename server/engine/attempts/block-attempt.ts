import { Block } from '../../model/attempt';
import { invalid } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { reasonOf } from '../../model/question';
import { blocked } from '../../model/settle';
import { Task } from '../../model/task';
import { clip } from '../../model/text';
import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { loadQuestions } from '../readers/question';
import { reportEnding } from './ending';

export const blockAttempt = verb({
  summary: 'End the attempt until a person has answered',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Block.shape),
  output: Task,
  run(ctx, { id, reason, questionIds }) {
    if (!reason === !questionIds) throw invalid('reason', 'Give either reason or questionIds');
    return reportEnding(ctx, id, 'blocked', (_attempt, tx) =>
      reason ? blockedOn(reason) : onQuestions(tx, id, questionIds ?? []),
    );
  },
});

const blockedOn = (reason: string) => ({
  error: reason,
  placement: blocked('question', clip(reason, limits.proseLength)),
});

/**
 * Whoever answers holds the task's lock, as this does. So an answer either came before, and the task runs again at
 * once with it, or comes after and finds the task blocked.
 */
async function onQuestions(tx: Tx, attemptId: string, ids: string[]) {
  const asked = await loadQuestions(tx.db, { attemptId, id: { in: ids } });
  const foreign = ids.find((id) => !asked.some((question) => question.id === id));
  if (foreign) throw invalid('questionIds', `${foreign} is not a question of this attempt`);
  const open = asked.filter(({ state }) => state === 'open');
  if (open.length === 0) return { error: 'Its question was settled just as it stopped waiting.' };
  return { ...blockedOn(reasonOf(open)), questionIds: idsOf(open) };
}
