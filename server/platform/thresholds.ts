import * as z from 'zod';

const minuteMs = 60_000;
const atLeast = (min: number) => z.coerce.number(`must be a whole number, at least ${min}`).int().min(min);

/** When findings open. */
export const thresholdVariables = {
  SIGNALBOX_CRASH_LOOP_ATTEMPTS: atLeast(2).default(5),
  SIGNALBOX_WAIT_OVERDUE_MS: atLeast(0).default(60 * minuteMs),
  SIGNALBOX_NO_PROGRESS_MS: atLeast(0).default(30 * minuteMs),
  SIGNALBOX_LONG_RUNNING_MS: atLeast(0).default(120 * minuteMs),
  SIGNALBOX_NO_DAEMON_MS: atLeast(0).default(5 * minuteMs),
  SIGNALBOX_BACKLOG_MS: atLeast(0).default(30 * minuteMs),
  SIGNALBOX_PARKED_MS: atLeast(0).default(24 * 60 * minuteMs),
  SIGNALBOX_FLAPPING_GENERATIONS: atLeast(2).default(5),
  SIGNALBOX_FLAPPING_WINDOW_MS: atLeast(0).default(10 * minuteMs),
  SIGNALBOX_DRAIN_OVERDUE_MS: atLeast(0).default(30 * minuteMs),
  SIGNALBOX_CRITICAL_TASKS: atLeast(1).default(10),
};

export const toThresholds = (env: Record<keyof typeof thresholdVariables, number>) => ({
  crashLoopAttempts: env.SIGNALBOX_CRASH_LOOP_ATTEMPTS,
  waitOverdueMs: env.SIGNALBOX_WAIT_OVERDUE_MS,
  noProgressMs: env.SIGNALBOX_NO_PROGRESS_MS,
  longRunningMs: env.SIGNALBOX_LONG_RUNNING_MS,
  noDaemonMs: env.SIGNALBOX_NO_DAEMON_MS,
  backlogMs: env.SIGNALBOX_BACKLOG_MS,
  parkedMs: env.SIGNALBOX_PARKED_MS,
  flappingGenerations: env.SIGNALBOX_FLAPPING_GENERATIONS,
  flappingWindowMs: env.SIGNALBOX_FLAPPING_WINDOW_MS,
  drainOverdueMs: env.SIGNALBOX_DRAIN_OVERDUE_MS,
  criticalTasks: env.SIGNALBOX_CRITICAL_TASKS,
});
