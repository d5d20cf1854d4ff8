import type { Signal } from '../server/model/signal';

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

export interface SignalHandlers {
  /**
   * Handles a signal to the daemon or its queue, once however often it is delivered. What it returns is the
   * reply. If it throws, or is left out, the signal stays open and in time goes stale.
   * With `'attempts'`, such a signal goes to the running attempts or else to the next, as a task's does.
   */
  onSignal?: ((signal: Signal) => unknown) | 'attempts';
  /** Answers a poke, in place of the report. */
  onPoke?: (signal: Signal, report: PokeReport) => unknown;
}
