import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { blocked } from '../../model/settle';
import { clip } from '../../model/text';
import { RolledBack, TurnRollback } from '../../model/turn';
import { commit } from '../../platform/commit';
import type { Turn } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { endAttempts } from '../transitions/end-attempts';
import { fence } from '../transitions/fence';
import { noteProgress } from '../transitions/progress';
import { rollBackTurn } from '../transitions/roll-back-turn';
import { checkOpen, lockTurn } from './turn-rows';

const answerFor = (streak: number) => ({
  consecutiveRollbacks: streak,
  limitReached: streak >= limits.rollbackStreak,
});

export const rollBack = verb({
  summary: 'Discard a turn. The next turn is told why',
  allow: ['daemon', 'attempt'],
  input: ById.extend(TurnRollback.shape),
  output: RolledBack,
  run: (ctx, { id, cause, detail }) =>
    commit(ctx, async (tx) => {
      const { attempt, turn } = await lockTurn(tx, ctx.principal, id);
      const earlier = await tx.db.rollback.findUnique({ where: { turnId: id, cause: { not: 'abandoned' } } });
      const repeated = earlier && answerFor(earlier.streak);
      if (!repeated?.limitReached) fence(attempt, 'roll back a turn');
      if (repeated) return repeated;
      checkOpen(turn);

      const why = detail.trim() === '' ? cause : `${cause}: ${clip(detail)}`;
      const streak = await rollBackTurn(tx, attempt, turn, {
        cause,
        detail,
        falseDuplicate: cause === 'duplicate' && (await ranOnlyInDiscardedTurns(tx, turn)),
        feedback: `Turn ${turn.number} was rolled back, and its calls were discarded. The cause was ${why}`,
      });
      await noteProgress(tx, attempt);

      const answer = answerFor(streak);
      if (answer.limitReached) {
        const error = `${streak} turns in a row were rolled back. The last cause was ${why}`;
        await endAttempts(tx, [
          { attempt, outcome: 'blocked', error, placement: blocked('rollback_limit', error) },
        ]);
      }
      return answer;
    }),
});

/**
 * Whether the turn's keys ran only in turns that were rolled back. If an agent calls that a duplicate, it keeps its
 * own list of keys and forgets to roll the list back.
 */
async function ranOnlyInDiscardedTurns(tx: Tx, { id, attemptId, scope }: Turn): Promise<boolean> {
  const [{ spiral }] = await tx.db.$queryRaw<[{ spiral: boolean }]>`
    SELECT NOT EXISTS (SELECT FROM call WHERE "turnId" = ${id} AND duplicate) AND EXISTS (
      SELECT FROM call repeated JOIN call earlier USING (tool, key) JOIN turn t ON t.id = earlier."turnId"
      WHERE repeated."turnId" = ${id} AND t."attemptId" = ${attemptId} AND t.scope = ${scope} AND t.state = 'rolled_back'
    ) AS spiral`;
  return spiral;
}
