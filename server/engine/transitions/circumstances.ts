import { withoutTimesAndIds } from '../../model/error-signature';
import { groupBy, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';

/** What decides whether an attempt that gave no result is held against its task. */
export interface Circumstances {
  /** Its last note of progress is one that no recent attempt of the task ended on. */
  progressed: boolean;
  /** Set if its daemon went silent: whether it was the daemon's only attempt then, or one of several. */
  death: 'alone' | 'shared' | null;
}

const comparedAttempts = 20;

/** A note that only counts the tries is the same note each time. */
const substanceOf = (note: string) =>
  withoutTimesAndIds(note).replace(/\b(attempt|try|retry|run|pid)\W*\d+/g, '$1');

export async function loadCircumstances(
  tx: Tx,
  attempts: LockedAttempt[],
): Promise<Map<string, Circumstances>> {
  if (attempts.length === 0) return new Map();
  // A daemon that still called in during the second half of the lease was alive, and only failed to renew it.
  const rows = await tx.db.$queryRaw<(Pick<Circumstances, 'death'> & { id: string; note: string | null })[]>`
    SELECT a.id, a."progressNote" AS note,
      CASE WHEN a.outcome = 'lease_expired' AND d."lastSeenAt" < a."leaseExpiresAt" - a."leaseMs" / 2 * interval '1 ms'
      THEN CASE WHEN EXISTS (SELECT FROM attempt WHERE "daemonId" = d.id AND outcome IS NULL)
        OR EXISTS (
          SELECT FROM attempt other WHERE other."endedAt" > d."lastSeenAt" AND other."daemonId" = d.id
            AND other.id <> a.id AND other.outcome = 'lease_expired')
        THEN 'shared' ELSE 'alone' END
      END AS death
    FROM attempt a JOIN daemon d ON d.id = a."daemonId" WHERE a.id = ANY(${idsOf(attempts)}::text[])`;

  const noted = idsOf(rows.filter(({ note }) => note !== null));
  const earlier = groupBy(
    noted.length === 0
      ? []
      : await tx.db.$queryRaw<{ id: string; note: string }[]>`
        SELECT a.id, before."progressNote" AS note FROM attempt a JOIN attempt before ON before."taskId" = a."taskId"
          AND before.number BETWEEN a.number - ${comparedAttempts} AND a.number - 1
        WHERE a.id = ANY(${noted}::text[]) AND before."progressNote" IS NOT NULL`,
    ({ id }) => id,
  );
  function progressed(id: string, note: string | null): boolean {
    const notes = earlier.get(id)?.map((row) => substanceOf(row.note));
    return note !== null && notes !== undefined && !notes.includes(substanceOf(note));
  }
  return new Map(rows.map(({ id, note, death }) => [id, { death, progressed: progressed(id, note) }]));
}
