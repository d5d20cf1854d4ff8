import { notFound } from '../../model/errors';
import type { Answer, Asked, Question } from '../../model/question';
import type { Db } from '../../platform/database';
import type { Prisma, Signal } from '../../platform/generated/client';

const toQuestion = (row: Signal): Question => ({
  ...(row.payload as Asked),
  id: row.id,
  taskId: row.fromTaskId ?? '',
  attemptId: row.attemptId ?? '',
  state: row.state === 'acked' ? 'answered' : row.endedAt ? 'withdrawn' : 'open',
  createdAt: row.createdAt.toISOString(),
  answer: row.reply as Answer | null,
});

/** Oldest first. */
export const loadQuestions = async (db: Db, where: Prisma.SignalWhereInput) =>
  (await db.signal.findMany({ where: { ...where, toPeople: true }, orderBy: { id: 'asc' } })).map(toQuestion);

export async function loadQuestion(db: Db, id: string): Promise<Question> {
  const [question] = await loadQuestions(db, { id });
  if (!question) throw notFound('question', id);
  return question;
}
