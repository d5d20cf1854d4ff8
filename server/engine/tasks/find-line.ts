import { invalid } from '../../model/errors';
import type { CommentedLine } from '../../model/feedback';
import { limits } from '../../model/limits';
import { readPatch } from '../../model/patch';
import { clip } from '../../model/text';
import type { ChangedFile } from '../../model/workspace';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';

export const countLineComments = (tx: Tx, taskId: string, attemptId: string) =>
  tx.db.feedback.count({ where: { taskId, attemptId, line: { not: Prisma.DbNull } } });

/** The line that a comment is on, with its text, since its number may be another by the time that an attempt reads it. */
export async function findLine(
  tx: Tx,
  taskId: string,
  attemptId: string | undefined,
  { path, number, side }: Omit<CommentedLine, 'text'>,
): Promise<CommentedLine> {
  const diff = attemptId && (await tx.db.diff.findUnique({ where: { attemptId }, select: { files: true } }));
  if (!diff) throw invalid('line', 'There is no diff to comment on');
  const file = (diff.files as ChangedFile[]).find((changed) => changed.path === path);
  if (!file) throw invalid('line.path', 'Not a file of the diff');
  const line = readPatch(file.patch ?? '').find((shown) => shown[side] === number);
  if (!line && file.omitted !== 'too_large')
    throw invalid('line.number', `Not a line of the diff's ${side} side`);
  if ((await countLineComments(tx, taskId, attemptId)) >= limits.claimedFeedback)
    throw invalid(
      'line',
      `One attempt is given at most ${limits.claimedFeedback} comments. Request changes now`,
    );

  // A line that did not change is named as it is in the file now.
  const place = line?.new === undefined ? { number, side } : { number: line.new, side: 'new' as const };
  return { path, ...place, text: clip(line?.text ?? '', limits.titleLength) };
}
