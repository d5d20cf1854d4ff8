import * as z from 'zod';
import { ActionDraft } from './action';
import { Outcome } from './attempt';
import { Attention } from './attention';
import { Id, Origin, Time } from './fields';
import { ParkedWork } from './parked';
import { Asked } from './question';
import { SourceLabel } from './source';
import { TaskState } from './task';

/** In order of precedence: a task belongs to the first cause that fits it. */
export const FindingCause = z.enum([
  'queue_paused',
  'sick_daemon',
  'daemon_lost',
  'tool_loop',
  'spend_cap',
  'rollback_spiral',
  'rollback_limit',
  'lease_too_short',
  'breaker_open',
  'provider_trouble',
  'crash_loop',
  'question',
  'dependency_cancelled',
  'deadlock',
  'needs_approval',
  'stale_signal',
  'wait_overdue',
  'lease_expired',
  'no_progress',
  'long_running',
  'guarded',
  'invalid_state',
  'no_daemon',
  'not_claiming',
  'backlog',
  'forgotten',
  'questioned',
  'schedule_failing',
  'other_queues',
  'daemon_flapping',
  'drain_overdue',
  'sweep_overdue',
  'source_damaged',
  'source_silent',
]);
export type FindingCause = z.infer<typeof FindingCause>;

export const Remedy = z
  .object({
    label: z.string(),
    action: ActionDraft.describe('A body for `POST /actions`, less its reason'),
    needsAnswer: z
      .boolean()
      .describe('The agent reads the reason, as an answer or as advice, so a person must write it'),
    trial: z.boolean().describe('It touches only a few members, to try a fix before the rest'),
    unavailable: z.string().nullable().describe('Why the action cannot be applied from here'),
    command: z.string().nullable().describe("Does the same in a mirrored system's own shell. To be copied"),
  })
  .meta({ id: 'Remedy' });
export type Remedy = z.infer<typeof Remedy>;

const Advice = z.object({ text: z.string(), command: z.string().nullable() });
export type Advice = z.infer<typeof Advice>;

const TaskLabel = z.object({
  id: z.string(),
  title: z.string(),
  state: TaskState,
  origin: Origin.nullable(),
});

const Asker = z.object({
  taskId: z.string(),
  title: z.string(),
  questionId: z
    .string()
    .nullable()
    .describe('Null where the task blocked with these words, and an unblock answers'),
});

export const Finding = z
  .object({
    key: z.string().describe('Stays the same for as long as the cause lasts'),
    id: z.string().nullable().describe('Its entry in the history. Null in its first seconds'),
    cause: FindingCause,
    severity: z.enum(['critical', 'warning']),
    summary: z.string(),
    evidence: z.array(z.string()).describe('Sentences, the most telling first'),
    since: Time,
    source: SourceLabel.nullable().describe('Null for our own work. Ages run up to its `asOf`'),
    taskIds: z.array(z.string()).describe('The first 100 of the tasks that it stops directly'),
    taskCount: z.int(),
    heldUpCount: z
      .int()
      .describe('How many other tasks wait behind those, and how many runs were skipped for them'),
    skippedCount: z.int().describe('How many of those are runs of schedules'),
    signalCount: z.int(),
    tasks: z.array(TaskLabel).describe('The first 5 of its tasks'),
    tried: z
      .array(TaskLabel)
      .describe('The first 5 tasks of its latest trial. `evidence` says how that went'),
    daemons: z.array(z.object({ id: z.string(), name: z.string() })).describe('The first 5 at fault'),
    schedules: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .describe('The first 5 that are at fault, or that skip runs behind it'),
    recentOutcomes: z
      .array(Outcome.nullable())
      .describe("Of its first task's last 12 attempts, oldest first. Null is an open one"),
    question: Asked.extend({
      askers: z.array(Asker).describe('The first 100. The remedies are for the first'),
    })
      .nullable()
      .describe('What is asked, letter for letter'),
    remedies: z.array(Remedy).describe('The best first. Empty when only `advice` helps'),
    advice: Advice.nullable().describe('What a person has to do outside Signalbox'),
    ...Attention.shape,
    noteCount: z.int().describe('`GET /notes?findingKey` has them'),
  })
  .meta({ id: 'Finding' });
export type Finding = z.infer<typeof Finding>;

export const FindingQuery = z.strictObject({
  sourceId: Id.optional().describe('Only the findings of this source'),
});

export const FindingList = z.object({
  items: z.array(Finding).describe('The first 500, by the work that they stop and then by age'),
  total: z.int(),
  stoppedCount: z.int().describe('The tasks that they stop or hold up, each counted once'),
  unservedCount: z.int().describe('The ready tasks that no daemon may claim, and that are in no finding yet'),
  parkedCount: z.int().describe('The tasks that a person has held or paused, and that are in no finding'),
  parked: ParkedWork,
});
export type FindingList = z.infer<typeof FindingList>;

export const Link = z.object({
  kind: z.enum(['task', 'signal']),
  id: z.string(),
  title: z.string().describe("A task's title, or a signal's kind"),
  state: z.string(),
  origin: Origin.nullable(),
  note: z.string().describe('What it is doing or waiting for'),
});
export type Link = z.infer<typeof Link>;

export const Explanation = z
  .object({
    taskId: z.string(),
    verdict: z
      .enum(['stuck', 'held_up', 'parked', 'unserved', 'moving', 'finished'])
      .describe(
        '`stuck` is in a finding, `held_up` waits behind one, `parked` waits on purpose, `unserved` waits for a daemon that is not there',
      ),
    summary: z.string(),
    chain: z.array(Link).describe('From the task itself to the root. A long chain keeps its two ends'),
    omittedLinks: z.int().describe('How many links were left out, before the last 10'),
    finding: Finding.nullable().describe("The root's"),
  })
  .meta({ id: 'Explanation' });
export type Explanation = z.infer<typeof Explanation>;
