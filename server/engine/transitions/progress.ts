// The one place that decides what is progress, which findings tell apart from merely sending heartbeats.
import { limits } from '../../model/limits';
import { before } from '../../platform/clock';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';

/**
 * For the SET of an update of `attempt` that has shown some activity. While its tool calls only repeat, whatever comes
 * with them is no progress either: not the model calls that ask for them, nor the log that they fill.
 */
export const progressed = (now: Date) => Prisma.sql`
  "progressAt" = CASE
    WHEN outcome IS NOT NULL OR "externalId" IS NOT NULL
      OR "repeatedAt" > ${before(now, limits.pollingGapMs)}::timestamptz THEN "progressAt"
    ELSE ${now}::timestamptz END`;

interface Activity {
  note?: string;
  logBytes?: number;
  turns?: number;
}

export async function noteProgress(
  tx: Tx,
  attempt: LockedAttempt,
  { note, logBytes = 0, turns = 0 }: Activity = {},
): Promise<{ logBytes: bigint }> {
  const [row] = await tx.db.$queryRaw<[{ logBytes: bigint }]>`
    UPDATE attempt SET ${progressed(tx.now)}, confirmed = true,
      "progressNote" = coalesce(${note ?? null}::text, "progressNote"),
      "logBytes" = "logBytes" + ${logBytes}::bigint, "turnCount" = "turnCount" + ${turns}::int
    WHERE id = ${attempt.id} RETURNING "logBytes"`;
  return row;
}
