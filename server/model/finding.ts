import { z } from 'zod';
import { ActionDraft } from './action';
import { Time } from './fields';

/** In order of precedence: a task belongs to the first cause that fits it. */
export const FindingCause = z.enum([
  'queue_paused',
  'daemon_lost',
  'rollback_spiral',
  'rollback_limit',
  'breaker_open',
  'crash_loop',
  'question',
  'dependency_cancelled',
  'stale_signal',
  'wait_overdue',
  'lease_expired',
  'no_progress',
  'guarded',
  'no_daemon',
  'backlog',
  'daemon_flapping',
  'drain_overdue',
  'sweep_overdue',
  'source_silent',
]);
export type FindingCause = z.infer<typeof FindingCause>;

export const Remedy = z.object({
  label: z.string(),
  action: ActionDraft.describe('A body for `POST /actions`, less its reason'),
});
export type Remedy = z.infer<typeof Remedy>;

export const Finding = z
  .object({
    key: z.string(),
    cause: FindingCause,
    severity: z.enum(['critical', 'warning']),
    summary: z.string(),
    evidence: z.array(z.string()),
    since: Time,
    taskIds: z.array(z.string()).describe('The first 100 of the tasks that it stops directly'),
    taskCount: z.int(),
    heldUpCount: z.int().describe('How many other tasks wait behind those'),
    remedies: z.array(Remedy),
  })
  .meta({ id: 'Finding' });
export type Finding = z.infer<typeof Finding>;
