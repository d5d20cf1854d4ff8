import { before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import { outageMs } from '../../platform/settings';

/** Notes that a server and the database are both up, and returns when the last outage ended. */
export async function noteUptime({ db, clock, settings }: Services): Promise<Date> {
  const now = clock.now();
  const [{ resumedAt }] = await db.$queryRaw<[{ resumedAt: Date }]>`
    INSERT INTO liveness AS l (id, "aliveAt", "resumedAt", "sweptAt")
    VALUES (1, ${now}::timestamptz, 'epoch', 'epoch')
    ON CONFLICT (id) DO UPDATE SET
      "aliveAt" = greatest(l."aliveAt", excluded."aliveAt"),
      "resumedAt" = CASE
        WHEN l."aliveAt" < ${before(now, outageMs(settings))}::timestamptz THEN excluded."aliveAt" ELSE l."resumedAt"
      END
    RETURNING "resumedAt"`;
  return resumedAt;
}
