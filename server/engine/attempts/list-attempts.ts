import { AttemptSummary } from '../../model/attempt';
import { notFound } from '../../model/errors';
import { ById, NumberedPageRequest, page } from '../../model/fields';
import { verb } from '../../platform/verb';
import { loadAttempts } from '../readers/attempt';

export const listAttempts = verb({
  summary: "List a task's attempts, newest first",
  allow: ['viewer'],
  input: ById.extend(NumberedPageRequest.shape),
  output: page(AttemptSummary),
  async run({ db }, { id, limit, cursor }) {
    if (!(await db.task.count({ where: { id } }))) throw notFound('task', id);
    const attempts = await loadAttempts(db, { taskId: id, number: { lt: cursor } }, limit + 1);
    const items = attempts.slice(0, limit);
    return { items, nextCursor: attempts.length > limit ? String(items.at(-1)?.number) : null };
  },
});
