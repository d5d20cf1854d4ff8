import { Prisma } from '../../platform/generated/client';
import type { Batch } from '../../platform/sweep-step';
import type { Tx } from '../../platform/transaction';

/** A condition that spares whatever began before the last outage, until daemons have had `graceMs` to come back. */
export const pastGrace = (tx: Tx, { resumedAt }: Batch, beganAt: Prisma.Sql, graceMs: Prisma.Sql | number) =>
  Prisma.sql`(${beganAt} >= ${resumedAt}::timestamptz
    OR ${resumedAt}::timestamptz + ${graceMs}::int * interval '1 ms' <= ${tx.now}::timestamptz)`;
