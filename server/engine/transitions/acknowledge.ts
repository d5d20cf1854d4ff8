import { Prisma } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';
import { endSignals } from './end-signals';
import { type LockedSignal, lockOpenSignals } from './signal-rows';

/** An attempt answers for the signals to its task, and for those that its daemon holds and that are for no task. */
export const isForAttempt = ({ toTaskId, holderId }: LockedSignal, { task, daemon }: LockedAttempt) =>
  toTaskId ? toTaskId === task.id : holderId === daemon.id;

/** A signal that has ended or been re-targeted meanwhile is passed over, so that it cannot cost anyone a result. */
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
