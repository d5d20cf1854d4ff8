import type { SweepCounts } from '../model/sweep';
import { Prisma } from '../platform/generated/client';
import type { Tx } from '../platform/transaction';

export const batchRows = 500;

export interface Batch {
  /** When the last outage ended. */
  resumedAt: Date;
  /** The batch takes rows whose ids come after this one. */
  afterId: string;
}

/** One kind of overdue thing. `run` handles one batch, and answers with the ids that it handled, in order. */
export interface Step {
  /** Left out for housekeeping, which a pass does not report. */
  counts?: keyof SweepCounts;
  run: (tx: Tx, batch: Batch) => Promise<string[]>;
}

/** After an outage, what began before it is left alone until daemons have had time to return. */
export const pastGrace = (tx: Tx, { resumedAt }: Batch, beganAt: Prisma.Sql, graceMs: Prisma.Sql | number) =>
  Prisma.sql`(${beganAt} >= ${resumedAt}::timestamptz
    OR ${resumedAt}::timestamptz + ${graceMs}::int * interval '1 ms' <= ${tx.now}::timestamptz)`;
