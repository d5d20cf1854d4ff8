import * as z from 'zod';
import { unsentComments } from '../engine/readers/unsent-comments';
import { latestDiffOf, loadDiffFacts } from '../engine/readers/workspace';
import { ById } from '../model/fields';
import { DiffFacts } from '../model/workspace';
import { verb } from '../platform/verb';

export const getTaskChanges = verb({
  summary: "What may change of a task's diff while it is on show. Its files are read apart, and once",
  allow: ['viewer'],
  input: ById,
  output: z.object({
    diff: DiffFacts.nullable(),
    hasWorkspace: z.boolean(),
    unsentIds: z.array(z.string()).describe('The comments that can still be deleted'),
  }),
  async run({ db }, { id }) {
    const attemptId = await latestDiffOf(db, id);
    return {
      diff: attemptId ? await loadDiffFacts(db, attemptId) : null,
      unsentIds: await unsentComments(db, id),
      hasWorkspace: (await db.workspace.count({ where: { taskId: id } })) > 0,
    };
  },
});
