import { blockingCap, type Cap, loadCaps, loadOwnCaps } from '../../engine/readers/caps';
import type { Db } from '../../platform/database';
import type { ReachedCaps, TaskRow } from './open-work';

/** The caps that stop these tasks. It makes no query unless one does. */
export async function loadReachedCaps(db: Db, now: Date, tasks: TaskRow[]): Promise<ReachedCaps> {
  const blocked = tasks.filter(({ blockCause }) => blockCause === 'spend_cap');
  const capsOf = await loadCaps(db, blocked, now);
  const ofTask = new Map(blocked.map(({ id }) => [id, blockingCap(capsOf(id))]));

  const closed = tasks.filter(({ obstacle }) => obstacle?.name === 'daily_cap').map(({ queue }) => queue);
  const ofQueue = closed.length > 0 ? await loadOwnCaps(db, 'queue', closed, now) : new Map<string, Cap>();
  const lastCallAt = new Map<string, Date>();
  for (const queue of ofQueue.keys()) {
    const last = await db.spend.findFirst({
      where: { queue },
      orderBy: { at: 'desc' },
      select: { at: true },
    });
    lastCallAt.set(queue, last?.at ?? now);
  }
  return { ofTask, ofQueue, lastCallAt };
}
