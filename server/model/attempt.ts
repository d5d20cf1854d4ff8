import * as z from 'zod';
import type { Adjustment } from './adjustables';
import { Artifact } from './artifact';
import { GivenFeedback } from './feedback';
import { DeadlineMs, Id, Ids, Name, Origin, Time, Value } from './fields';
import { limits } from './limits';
import { Signal } from './signal';
import { Usage } from './spend';
import { AllChildren, Child, DependsOn, Task } from './task';

const failures = ['failed', 'timed_out', 'lease_expired'] as const;

export const Outcome = z.enum([
  'completed',
  ...failures,
  'blocked',
  'waiting',
  'released',
  'undelivered',
  'revoked',
]);
export type Outcome = z.infer<typeof Outcome>;

/** Whether it counts toward the breaker. */
export const isFailure = (outcome: Outcome | null) => failures.some((failure) => failure === outcome);

/** Whether the server ended it, where its daemon had reported nothing. */
export const wasTakenAway = (outcome: Outcome) =>
  outcome === 'revoked' ||
  outcome === 'timed_out' ||
  outcome === 'lease_expired' ||
  outcome === 'undelivered';

export const AttemptSummary = z
  .object({
    id: z.string(),
    taskId: z.string(),
    number: z.int(),
    daemonId: z.string().nullable(),
    daemon: z.object({ name: z.string(), generation: z.int() }).nullable(),
    outcome: Outcome.nullable().describe('Null while it is open'),
    error: z
      .string()
      .nullable()
      .describe(
        'The error, or the reason for another outcome without a result. While it is open, why its ending was refused',
      ),
    startedAt: Time,
    endedAt: Time.nullable(),
    leaseExpiresAt: Time,
    progressAt: Time.nullable(),
    progressNote: z.string().nullable(),
    logBytes: z.int(),
    usage: Usage,
    origin: Origin.nullable(),
  })
  .meta({ id: 'AttemptSummary' });
export type AttemptSummary = z.infer<typeof AttemptSummary>;

export const TaskWithAttempts = Task.extend({
  dependsOn: z.array(z.string()),
  optionalDependsOn: z.array(z.string()),
  parentId: z.string().nullable().describe('The task that spawned it'),
  children: z.array(Child).describe('The tasks that it spawned: the first 1,000, oldest first'),
  attempts: z.array(AttemptSummary).describe('The latest 100, oldest first'),
  artifacts: z
    .array(Artifact)
    .describe('The first 1,000 by name. `GET /tasks/{id}/artifacts` pages through all'),
});
export type TaskWithAttempts = z.infer<typeof TaskWithAttempts>;

export const MissingDependency = z
  .object({
    id: z.string(),
    title: z.string(),
    outcome: z.enum(['failed', 'cancelled']),
    error: z.string().nullable(),
  })
  .meta({ id: 'MissingDependency' });
export type MissingDependency = z.infer<typeof MissingDependency>;

export const Claim = z
  .object({
    attemptId: z.string(),
    token: z.string(),
    leaseMs: z.int(),
    traceparent: z.string(),
    task: Task,
    brief: z.object({ id: z.string(), revision: z.int(), title: z.string(), body: z.string() }).nullable(),
    dependencies: z.array(
      z.object({
        id: z.string(),
        title: z.string(),
        attemptId: z.string(),
        result: z.unknown().optional(),
        resultUrl: z
          .string()
          .optional()
          .describe('In place of a result that does not fit. It answers `{result}`'),
      }),
    ),
    missingDependencies: z.array(MissingDependency).describe('The optional dependencies that gave no result'),
    children: z.array(Child).describe('What earlier attempts spawned: the first 1,000, oldest first'),
    waitTimedOut: z
      .boolean()
      .describe('It runs because its last wait ran out, and not because the signal came'),
    feedback: z.array(GivenFeedback),
    signals: z.array(Signal),
  })
  .meta({ id: 'Claim' });
export type Claim = z.infer<typeof Claim>;

export const Attempt = Claim.omit({ token: true })
  .extend({ ...AttemptSummary.shape, result: z.unknown() })
  .meta({ id: 'Attempt' });
export type Attempt = z.infer<typeof Attempt>;

/**
 * What an attempt stores of its claim: a copy of whatever can change later, and ids for the rest. A mirrored attempt
 * has none.
 */
export interface Given {
  task: Pick<Task, 'daemonName' | 'consecutiveFailures' | 'lastError' | 'review' | 'questioned' | 'version'> &
    Partial<Pick<Task, keyof Adjustment & keyof Task>>;
  briefRevision: number | null;
  dependencies: { id: string; attemptId: string }[];
  /** These are left out when there is nothing to say. */
  missingDependencies?: MissingDependency[];
  children?: Child[];
  waitTimedOut?: true;
  feedbackIds: string[];
  signals: (Omit<Signal, 'payload' | 'reply'> & { hadReply: boolean })[];
}

/** An agent's error or reason. Any length is accepted, since refusing a long error would lose the report of it. */
const Report = z.string().refine((text) => text.trim() !== '', 'Must not be blank');

const UsedSignals = Ids.optional().describe(
  'Signals to acknowledge if this ending is accepted, and only then',
);

export const Completion = z.strictObject({ result: Value.optional(), signalIds: UsedSignals });
const Permanent = z.boolean().optional().describe('No retry could succeed, so there is none');
export const Failure = z.strictObject({ error: Report, permanent: Permanent });
export const Block = z.strictObject({
  reason: Report.optional().describe('A question, whose answer comes as feedback'),
  questionIds: Ids.min(1).optional().describe('In its place, questions that this attempt has asked'),
});
export const Interruption = z
  .enum(['shutdown', 'lease'])
  .describe('The daemon cut the work short: it is stopping, or it could not renew the lease in time');
export type Interruption = z.infer<typeof Interruption>;
export const Release = z.strictObject({
  retryAfterMs: DeadlineMs.optional().describe('Without it, the task is claimable at once'),
  backOff: z
    .boolean()
    .optional()
    .describe("Wait for the task's own back-off, unless `retryAfterMs` is given"),
  reason: Report.optional(),
  rateLimited: z
    .strictObject({
      error: Report.describe("The provider's own words"),
      retryAfterMs: DeadlineMs.optional().describe('The wait that it asked for'),
      provider: Name.optional().describe(
        'Reports with one name are one finding. By default the name of the queue',
      ),
    })
    .optional()
    .describe(
      "The agent's provider refuses calls. The attempt counts toward no limit, and the queue's claims wait",
    ),
  interruption: Interruption.optional(),
});
export type RateLimited = NonNullable<z.infer<typeof Release>['rateLimited']>;
export const WaitFor = z.strictObject({
  kind: Name.optional().describe('A signal of this kind, addressed to the task'),
  signalId: Id.optional().describe('The acknowledgement of this signal'),
  timeoutMs: DeadlineMs.min(1).optional(),
  onTimeout: z
    .enum(['block', 'wake'])
    .optional()
    .describe('If the signal does not come, the task is blocked by default. With `wake` it runs again'),
  dependsOn: DependsOn.optional().describe(
    'In place of a signal: these tasks, which become its dependencies',
  ),
  optionalDependsOn: DependsOn.optional().describe('Likewise, but they may fail or be cancelled'),
  children: AllChildren,
  signalIds: UsedSignals,
});
export type WaitFor = z.infer<typeof WaitFor>;
export const LogText = z.strictObject({
  text: z.string(),
  skippedBytes: z
    .int()
    .min(0)
    .max(2 ** 40)
    .default(0)
    .describe('How much output came before this text and is not sent. It counts as dropped'),
});
export const Progress = z.strictObject({ note: Report });

export const Settlement = z.strictObject({
  attemptId: Id,
  outcome: z.enum(['completed', 'failed']),
  result: Value.optional(),
  error: Report.optional(),
  permanent: Permanent,
  signalIds: UsedSignals,
});
export type Settlement = z.infer<typeof Settlement>;
export const Settlements = z.strictObject({ items: z.array(Settlement).max(limits.batchItems) });

export const Settled = z.object({
  attemptId: z.string(),
  ok: z.boolean(),
  code: z.enum(['not_found', 'forbidden', 'lease_lost']).optional(),
});
export type Settled = z.infer<typeof Settled>;

export const Log = z
  .object({
    text: z.string().describe('Where the middle was dropped, a line says how much'),
    totalBytes: z.int().describe('Pass it as `after` to read on from here'),
    droppedBytes: z.int(),
  })
  .meta({ id: 'Log' });
export type Log = z.infer<typeof Log>;
