import { Refusal } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { type Asked, NewQuestion, Question, questionKind } from '../../model/question';
import { neverStaleMs } from '../../model/signal';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { loadQuestion } from '../readers/question';
import { fence, lockAttempt } from '../transitions/fence';
import { dispatch } from '../transitions/send-signals';

export const askQuestion = verb({
  summary: 'Ask people a question, while the attempt goes on',
  allow: ['daemon', 'attempt'],
  input: ById.extend(NewQuestion.shape),
  output: Question,
  run: (ctx, { id: attemptId, text, command = null, options, freeText, key = null }) =>
    commit(ctx, async (tx) => {
      const { task } = fence(await lockAttempt(tx, ctx.principal, attemptId), 'ask');
      const open = await tx.db.signal.count({ where: { attemptId, toPeople: true, endedAt: null } });
      if (open >= limits.openQuestions)
        throw new Refusal('conflict', `This attempt has ${open} open questions, and may have no more.`);

      await tx.db.$executeRaw`
        UPDATE attempt SET "askingSince" = coalesce("askingSince", ${tx.now}::timestamptz), "ownsSignals" = true,
          confirmed = true
        WHERE id = ${attemptId}`;
      const payload: Asked = { text, command, options, freeText: freeText || options.length === 0, key };
      const message = { kind: questionKind, payload, staleAfterMs: neverStaleMs, sender: task, attemptId };
      tx.hint('changed:tasks');
      return loadQuestion(tx.db, await dispatch(tx, { to: { people: true } }, message));
    }),
});
