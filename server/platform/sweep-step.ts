import type { SweepCounts } from '../model/sweep';
import type { Tx } from './transaction';

export interface Batch {
  /** When the last outage ended. */
  resumedAt: Date;
  /** The batch takes rows whose ids come after this one. */
  afterId: string;
}

/**
 * A part of the sweep, for one kind of overdue thing. `run` handles one batch, and returns the ids it handled, in
 * order.
 */
export interface Step {
  /** Left out for housekeeping, which a pass does not report. */
  counts?: keyof SweepCounts;
  run: (tx: Tx, batch: Batch) => Promise<string[]>;
}

export const batchRows = 500;
