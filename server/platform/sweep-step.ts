import type { SweepCounts } from '../model/sweep';
import type { Tx } from './transaction';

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
