import type { Queue } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';

/** A queue needs no creating, so it gets its row here. */
export async function lockQueues(tx: Tx, names: string[]): Promise<Queue[]> {
  if (names.length === 0) return [];
  return tx.db.$queryRaw<Queue[]>`
    INSERT INTO queue (name) SELECT DISTINCT unnest(${names}::text[]) ORDER BY 1
    ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING *`;
}

export async function saveQueue(tx: Tx, { name, ...data }: Queue): Promise<void> {
  await tx.db.queue.update({ where: { name }, data });
}

export type Pause = Pick<Queue, 'pausedAt' | 'pauseCause' | 'pauseReason'>;

/** Pauses or resumes. Either way the breaker starts counting afresh, and no trial is left over. */
export async function setPause(tx: Tx, queue: Queue, pause: Pause | null): Promise<void> {
  const { pausedAt = null, pauseCause = null, pauseReason = null } = pause ?? {};
  Object.assign(queue, { pausedAt, pauseCause, pauseReason, streakTaskIds: [], streakError: null });
  queue.version++;
  await saveQueue(tx, queue);
  await tx.db.$executeRaw`UPDATE task SET trial = false WHERE trial AND queue = ${queue.name}`;
  // Every poll of the queue looks again, since tasks may be pinned to any of them.
  if (!pause) tx.hint(`queue:${queue.name}`);
}
