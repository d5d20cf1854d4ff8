import type { NewDaemon } from '../server/model/daemon';
import type { Signal } from '../server/model/signal';
import type { Attempt } from './attempt';
import type { Client } from './client';
import type { Ending } from './holding';

/** The default answer to a poke. */
export interface PokeReport {
  running: {
    attemptId: string;
    taskId: string;
    title: string;
    startedAt: string;
    /** When it last logged or reported progress. */
    lastOutputAt: string | null;
  }[];
}

export interface DaemonOptions extends NewDaemon {
  /** Does one attempt. What it returns completes the task, and what it throws fails the attempt. */
  run: (attempt: Attempt) => unknown;
  /** How many attempts may run at once. 1 by default. */
  concurrency?: number;

  /**
   * Handles a signal to the daemon or its queue, once however often it is delivered. What it returns is the
   * reply. If it throws, or is left out, the signal stays open and in time goes stale.
   * With `'attempts'`, such a signal goes to the running attempts or else to the next, as a task's does.
   */
  onSignal?: ((signal: Signal) => unknown) | 'attempts';
  /** Answers a poke, in place of the report. */
  onPoke?: (signal: Signal, report: PokeReport) => unknown;
  /** Hears how each attempt ended, once the server knows. */
  onEnd?: (attempt: Attempt, ending: Ending) => void;
  /** Hears of registration, drains, outages and the like. By default they go to standard error. */
  onNotice?: (message: string) => void;

  client?: Client;
  /** How long `stop` may take. 25 s by default. */
  graceMs?: number;
  /** How long attempts go on without a word from the server before they are aborted. 10 min by default. */
  maxOfflineMs?: number;
  /** The longest time between heartbeats, and so before a revoked attempt is aborted. 5 s by default. */
  heartbeatMs?: number;
  /** Cuts the daemon off at once and without a word to the server, as a crash would. */
  abortSignal?: AbortSignal;
}
