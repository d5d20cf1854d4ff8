import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { type ChangedFile, Diff } from '../../model/workspace';
import type { Db } from '../../platform/database';
import { verb } from '../../platform/verb';
import { latestDiffOf, loadDiffFacts } from '../readers/workspace';

async function loadDiff(db: Db, attemptId: string | undefined): Promise<Diff | null> {
  const facts = attemptId && (await loadDiffFacts(db, attemptId));
  const row = facts && (await db.diff.findUnique({ where: { attemptId }, select: { files: true } }));
  return facts && row ? { ...facts, files: row.files as ChangedFile[] } : null;
}

export const getAttemptDiff = verb({
  summary: "Read a task's branch against its base, as this attempt left it",
  allow: ['viewer'],
  input: ById,
  output: Diff,
  async run({ db }, { id }) {
    const diff = await loadDiff(db, id);
    if (!diff) throw notFound('diff of attempt', id);
    return diff;
  },
});

export const getTaskDiff = verb({
  summary: "Read a task's branch against its base, with the comments on its lines",
  allow: ['viewer'],
  input: ById,
  output: Diff,
  async run({ db }, { id }) {
    const diff = await loadDiff(db, await latestDiffOf(db, id));
    if (!diff) throw notFound('diff of task', id);
    return diff;
  },
});
