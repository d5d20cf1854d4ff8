import { clip } from '../../model/text';
import type { RollbackCause } from '../../model/turn';
import type { Turn } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { addFeedback } from './add-feedback';
import { aboutAttempt, type LockedAttempt } from './attempt-rows';

export const ofTurn = ({ attemptId, id, scope, number }: Turn) => ({ attemptId, turnId: id, scope, number });

interface Discard {
  cause: RollbackCause | 'abandoned';
  detail: string;
  falseDuplicate?: boolean;
  /** What the next turn is told. */
  feedback?: string;
}

/** Discards an open turn, and returns the number of rollbacks in a row in its scope. */
export async function rollBackTurn(
  tx: Tx,
  attempt: LockedAttempt,
  turn: Turn,
  { cause, detail, falseDuplicate = false, feedback }: Discard,
): Promise<number> {
  const { task } = attempt;
  const { id: turnId, attemptId, scope, number } = turn;
  const previous = await tx.db.rollback.findFirst({
    where: { turn: { attemptId, scope, number: number - 1 } },
    select: { streak: true },
  });
  const streak = (previous?.streak ?? 0) + (cause === 'abandoned' ? 0 : 1);
  await tx.db.turn.update({
    where: { id: turnId, state: 'open' },
    data: { state: 'rolled_back', endedAt: tx.now },
  });

  const facts = { cause, detail: clip(detail), streak, falseDuplicate, feedbackId: null as string | null };
  if (feedback) facts.feedbackId = tx.newId('feedback');
  tx.record({ kind: 'turn.rolled_back', data: { ...ofTurn(turn), ...facts } }, aboutAttempt(attempt));
  if (feedback && facts.feedbackId)
    await addFeedback(tx, [
      { id: facts.feedbackId, task, kind: 'rollback', text: feedback, attemptId, scope },
    ]);

  await tx.db.rollback.create({
    data: {
      id: tx.newId('rollback'),
      kind: 'turn',
      at: tx.now,
      actor: tx.actor,
      taskId: task.id,
      turnId,
      scope,
      ...facts,
    },
  });
  return streak;
}

/** Rolls back whatever turns these attempts leave open as they end. */
export async function abandonTurns(tx: Tx, attempts: LockedAttempt[]): Promise<void> {
  const withTurns = byId(attempts.filter((attempt) => attempt.turnCount > 0));
  if (withTurns.size === 0) return;
  const open = await tx.db.turn.findMany({
    where: { attemptId: { in: [...withTurns.keys()] }, state: 'open' },
    orderBy: { id: 'desc' },
  });
  for (const turn of open) {
    const attempt = withTurns.get(turn.attemptId);
    if (attempt)
      await rollBackTurn(tx, attempt, turn, { cause: 'abandoned', detail: 'The attempt ended first.' });
  }
}
