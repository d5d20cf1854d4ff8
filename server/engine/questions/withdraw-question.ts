import { ById } from '../../model/fields';
import { Question } from '../../model/question';
import { commit } from '../../platform/commit';
import { Prisma } from '../../platform/generated/client';
import { verb } from '../../platform/verb';
import { loadQuestion } from '../readers/question';
import { endSignals } from '../transitions/end-signals';
import { fence, lockAttempt } from '../transitions/fence';
import { stopWaiting } from '../transitions/questions';
import { lockOpenSignals } from '../transitions/signal-rows';

export const withdrawQuestion = verb({
  summary: 'Take a question back. One that has been answered keeps its answer',
  allow: ['daemon', 'attempt'],
  input: ById,
  output: Question,
  run: (ctx, { id }) =>
    commit(ctx, async (tx) => {
      const { attemptId } = await loadQuestion(tx.db, id);
      fence(await lockAttempt(tx, ctx.principal, attemptId), 'withdraw a question');
      const open = await lockOpenSignals(tx, Prisma.sql`s.id = ${id}`);
      await endSignals(tx, open, 'cancelled');
      await stopWaiting(tx, open);
      return loadQuestion(tx.db, id);
    }),
});
