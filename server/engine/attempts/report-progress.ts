import { Progress } from '../../model/attempt';
import { ById, Nothing } from '../../model/fields';
import { clip } from '../../model/text';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { aboutAttempt } from '../transitions/attempt-rows';
import { fence, lockAttempt } from '../transitions/fence';
import { noteProgress } from '../transitions/progress';

export const reportProgress = verb({
  summary: 'Say what the attempt is doing',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Progress.shape),
  output: Nothing,
  run: (ctx, { id, note }) =>
    commit(ctx, async (tx) => {
      const attempt = fence(await lockAttempt(tx, ctx.principal, id), 'progress');
      const data = { attemptId: id, number: attempt.number, note: clip(note) };
      await noteProgress(tx, attempt, { note: data.note });
      tx.record({ kind: 'attempt.progressed', data }, aboutAttempt(attempt));
      return {};
    }),
});
