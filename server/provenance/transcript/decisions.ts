import * as z from 'zod';
import { loadQuestions } from '../../engine/readers/question';
import { labelOf } from '../../model/question';
import { Decision } from '../../model/transcript';
import type { Db } from '../../platform/database';
import { byId } from '../../platform/group';

export const ShownDecision = z.object({
  allowed: z.boolean(),
  rule: z.string().nullable(),
  answer: z.object({ questionId: z.string(), by: z.string(), chose: z.string().nullable() }).nullable(),
});
export type ShownDecision = z.infer<typeof ShownDecision>;

/**
 * Reads the decisions that a task's spans state. An agent writes those, so who answered and what they chose is taken
 * from the question, and only from one of that task.
 */
export async function readDecisions(
  db: Db,
  taskId: string,
  stated: unknown[],
): Promise<(ShownDecision | null)[]> {
  const decisions = stated.map((value) => (value ? Decision.safeParse(value).data : undefined));
  const ids = decisions.flatMap((decision) => decision?.questionId ?? []);
  const questions = byId(
    ids.length > 0 ? await loadQuestions(db, { id: { in: ids }, fromTaskId: taskId }) : [],
  );
  return decisions.map((decision) => {
    if (!decision) return null;
    const question = questions.get(decision.questionId ?? '');
    const answer = question?.answer && {
      questionId: question.id,
      by: question.answer.by,
      chose: labelOf(question, question.answer.option) ?? null,
    };
    return { allowed: decision.allowed, rule: decision.rule ?? null, answer: answer ?? null };
  });
}
