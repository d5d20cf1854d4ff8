import { Prisma } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';
import { endSignals } from './end-signals';
import { type LockedSignal, lockOpenSignals } from './signal-rows';

/**
 * An attempt may acknowledge the signals to its task, and those that its daemon holds and that are addressed to no
 * task.
 */
export const isForAttempt = ({ toTaskId, holderId }: LockedSignal, { task, daemon }: LockedAttempt) =>
  toTaskId ? toTaskId === task.id : holderId === daemon.id;

/**
 * Skips a signal that has ended or been re-targeted meanwhile, since refusing it would also refuse the attempt's
 * result.
 */
export async function acknowledgeUsed(
  tx: Tx,
  endings: { attempt: LockedAttempt; signalIds?: string[] }[],
): Promise<void> {
  const ids = endings.flatMap(({ signalIds = [] }) => signalIds);
  if (ids.length === 0) return;
  const open = byId(await lockOpenSignals(tx, Prisma.sql`s.id = ANY(${ids}::text[])`));
  const used = endings.flatMap(({ attempt, signalIds = [] }) =>
    signalIds.flatMap((id) => {
      const signal = open.get(id);
      if (!signal || !isForAttempt(signal, attempt)) return [];
      open.delete(id);
      return { ...signal, holderId: attempt.daemon.id };
    }),
  );
  await endSignals(tx, used, 'acked');
}
