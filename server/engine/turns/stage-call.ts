import { invalid } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { clip, excerpt, plural } from '../../model/text';
import { NewCall, StagedCall } from '../../model/turn';
import { commit } from '../../platform/commit';
import { json } from '../../platform/database';
import type { Turn } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { aboutAttempt } from '../transitions/attempt-rows';
import { fence } from '../transitions/fence';
import { noteProgress } from '../transitions/progress';
import { ofTurn } from '../transitions/roll-back-turn';
import { checkOpen, lockTurn } from './turn-rows';

export const stageCall = verb({
  summary: 'Stage a tool call, and learn whether it is a duplicate',
  allow: ['daemon', 'attempt'],
  input: ById.extend(NewCall.shape),
  output: StagedCall,
  run: (ctx, { id: turnId, tool, ...call }) =>
    commit(ctx, async (tx) => {
      const { attempt, turn } = await lockTurn(tx, ctx.principal, turnId);
      fence(attempt, 'stage a call');
      checkOpen(turn);
      if ((await tx.db.call.count({ where: { turnId } })) >= limits.callsPerTurn)
        throw invalid('tool', `A turn has at most ${plural(limits.callsPerTurn, 'call')}`);

      const id = tx.newId('call');
      const key = call.key || null;
      const duplicate = key !== null && (await isDuplicate(tx, turn, tool, key));
      await tx.db.call.create({
        data: { id, turnId, tool, key, arguments: json(call.arguments), duplicate, createdAt: tx.now },
        select: { id: true },
      });
      await noteProgress(tx, attempt);
      const staged = {
        callId: id,
        tool,
        key: key && clip(key),
        arguments: excerpt(call.arguments),
        duplicate,
      };
      tx.record({ kind: 'call.staged', data: { ...ofTurn(turn), ...staged } }, aboutAttempt(attempt));
      return { id, duplicate };
    }),
});

/**
 * Only a commit sets `ok`, so a discarded turn's keys never count. If they did, its retry would be refused as a
 * duplicate and rolled back in turn, without end.
 */
async function isDuplicate(
  tx: Tx,
  { id, attemptId, scope }: Turn,
  tool: string,
  key: string,
): Promise<boolean> {
  const where = { tool, key, turn: { attemptId, scope }, OR: [{ ok: true }, { turnId: id }] };
  return (await tx.db.call.findFirst({ where, select: { id: true } })) !== null;
}
