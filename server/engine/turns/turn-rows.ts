import { notFound, Refusal } from '../../model/errors';
import type { Principal } from '../../platform/context';
import type { Turn } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { lockAttempt } from '../transitions/fence';

/** A turn changes only under its attempt's lock, so it is read again once that is held. */
export async function lockTurn(tx: Tx, principal: Principal, id: string) {
  const found = await tx.db.turn.findUnique({ where: { id }, select: { attemptId: true } });
  if (!found) throw notFound('turn', id);
  const attempt = await lockAttempt(tx, principal, found.attemptId);
  return { attempt, turn: await tx.db.turn.findUniqueOrThrow({ where: { id } }) };
}

export function checkOpen({ id, state }: Turn): void {
  if (state !== 'open')
    throw new Refusal('conflict', `Turn ${id} has been ${state.replace('_', ' ')}. Begin a new one.`);
}
