import type { Chargeable } from './charge-task';

/** How an attempt ends. */
export interface Ending extends Chargeable {
  result?: unknown;
  /** The daemon gave up because it could not renew the lease in time. */
  late?: boolean;
  /** The daemon says that the work has not stopped yet. This is always assumed when the server ends an attempt. */
  stillRunning?: boolean;
  /** The signals that it used, which are acknowledged together with this ending. */
  signalIds?: string[];
  /** The questions that it is blocked on, which stay open. */
  questionIds?: string[];
  /** Who ended it, where that is more exact than the caller's credential. */
  actor?: string;
}
