import type { NewDaemon } from '../server/model/daemon';
import type { Attempt } from './attempt';
import type { Client } from './client';
import type { Ending } from './holding';
import type { SignalHandlers } from './signal-handlers';

export interface DaemonOptions extends Omit<NewDaemon, 'signalsWaitForTask'>, SignalHandlers {
  /** Does one attempt. What it returns completes the task, and what it throws fails the attempt. */
  run: (attempt: Attempt) => unknown;
  /** How many attempts may run at once. 1 by default. */
  concurrency?: number;

  /** Called with each attempt's ending, once the server has recorded it. */
  onEnd?: (attempt: Attempt, ending: Ending) => void;
  /** Called with notices of registration, drains, outages and the like. By default they go to standard error. */
  onNotice?: (message: string) => void;

  client?: Client;
  /** How long `stop` may take. 25 s by default. */
  graceMs?: number;
  /** How long attempts are kept with no word from the server, if their leases allow. 10 min by default. */
  maxOfflineMs?: number;
  /** The longest time between heartbeats, and so before a revoked attempt is aborted. 5 s by default. */
  heartbeatMs?: number;
  /** Cuts the daemon off at once without telling the server, as a crash would. */
  abortSignal?: AbortSignal;
}
