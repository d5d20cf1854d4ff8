import * as z from 'zod';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { Question } from '../../model/question';
import { verb } from '../../platform/verb';
import { checkReadable } from '../authorisation/readable-attempt';
import { loadQuestion } from '../readers/question';

/** How often it looks without a hint, since a hint can be lost. */
const longestNapMs = 5000;

export const getQuestion = verb({
  summary: 'Read a question, waiting for its answer if asked to',
  allow: ['viewer', 'daemon', 'attempt'],
  input: ById.extend({
    waitMs: z.coerce.number<number | string>().int().min(0).max(limits.pollWaitMs).default(0),
  }),
  output: Question,
  async run(ctx, { id, waitMs }) {
    const deadline = performance.now() + waitMs;
    const watch = ctx.hints.watch([`question:${id}`]);
    try {
      let question = await loadQuestion(ctx.db, id);
      await checkReadable(ctx, question.attemptId);
      while (question.state === 'open' && performance.now() < deadline) {
        await watch.wait(Math.min(longestNapMs, deadline - performance.now()), ctx.signal);
        if (ctx.signal.reason) throw ctx.signal.reason;
        question = await loadQuestion(ctx.db, id);
      }
      return question;
    } finally {
      watch.close();
    }
  },
});
