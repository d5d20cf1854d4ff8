import type { Db } from '../../platform/database';
import type { DaemonFaults, LateRow } from './open-work';

/** What the engine has noted against daemons and leases. Both are empty in a healthy fleet. */
export async function loadDaemonFaults(db: Db): Promise<DaemonFaults> {
  const sicknesses = await db.sickness.findMany({
    orderBy: [{ since: 'asc' }, { name: 'asc' }, { queue: 'asc' }],
  });
  // Only each task's current streak of attempts that outlived their lease. An expired attempt that has not reported yet
  // does not end the streak.
  const late = await db.$queryRaw<LateRow[]>`
    SELECT a."taskId", a."leaseMs", a."startedAt", a."endedAt", a."lateAt", a."leaseExpiresAt"
    FROM attempt a, LATERAL (SELECT state, "leaseMs" FROM task WHERE id = a."taskId" OFFSET 0) t
    WHERE a."lateAt" IS NOT NULL AND t.state IN ('ready', 'running', 'blocked') AND t."leaseMs" <= a."leaseMs"
      AND NOT EXISTS (
        SELECT FROM attempt later WHERE later."taskId" = a."taskId" AND later.number > a.number
          AND later.outcome <> 'lease_expired' AND later."lateAt" IS NULL AND NOT later.excused)
    ORDER BY a."startedAt", a.id`;
  return { sicknesses, late };
}
