import type { Attempt } from '../../../sdk/attempt';
import type { Client } from '../../../sdk/client';
import type { Place, RunResult } from '../workspace/workspace';

/** What does the work of an attempt: a command, or a coding agent. */
export interface Runner {
  /** What it runs, for an operator to read. */
  words: string[];
  /** Whether it keeps something in `Place.stateDir` that the task's later attempts need. */
  keepsState: boolean;
  /** Runs once before any task is claimed, and throws if no attempt could succeed. */
  prepare?: (client: Client) => Promise<void>;
  /**
   * Throws to fail the attempt, and returns nothing after `attempt.block` or `attempt.release`. By then none of its
   * processes may be left, since what is in the folder is committed next.
   */
  run: (attempt: Attempt, place: Place) => Promise<RunResult | void>;
}
