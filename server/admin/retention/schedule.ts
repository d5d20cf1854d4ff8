import { before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import { repeat } from '../../platform/repeat';
import { prune } from './pass';

const intervalMs = 3_600_000;

/** Checks far more often than a pass is due, so that a server that is often restarted still runs one. */
export const scheduleRetention = (services: Services) =>
  repeat(
    services.settings.sweepIntervalMs,
    (stopping) => pruneIfDue(services, stopping),
    services.log,
    'Retention',
  );

/** Every server process calls this. Only the one whose update of the last start time succeeds runs the pass. */
export async function pruneIfDue(services: Services, stopping?: AbortSignal): Promise<void> {
  const now = services.clock.now();
  const won = await services.db.$executeRaw`
    INSERT INTO retention AS r (id, "startedAt") SELECT 1, ${now}::timestamptz
    WHERE NOT EXISTS (SELECT FROM retention WHERE "startedAt" > ${before(now, intervalMs)}::timestamptz)
    ON CONFLICT (id) DO UPDATE SET "startedAt" = excluded."startedAt"
    WHERE r."startedAt" <= ${before(now, intervalMs)}::timestamptz`;
  if (won > 0) await prune(services, stopping);
}
