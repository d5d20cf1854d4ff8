import * as z from 'zod';
import {
  Flag,
  Id,
  Milliseconds,
  Name,
  Origin,
  PageRequest,
  Prose,
  SearchText,
  Time,
  TimeWithOffset,
  Title,
  Value,
} from './fields';
import { LabelFilter, TaskLabels } from './labels';
import { limits } from './limits';
import { Caps, NewCaps, Usage } from './spend';

export const unfinishedStates = ['blocked', 'waiting', 'ready', 'running'] as const;
export const TaskState = z.enum([...unfinishedStates, 'done', 'cancelled']);
export type TaskState = z.infer<typeof TaskState>;

export const isFinished = (task: { state: TaskState }) => task.state === 'done' || task.state === 'cancelled';

/** The flag stays until the next claim, so that an undo finds it, but it means nothing once the task has been released. */
export const hasFailedForGood = (task: {
  failedForGood: boolean;
  state: TaskState;
  blockCause: string | null;
}) => task.failedForGood && (task.state === 'cancelled' || task.blockCause === 'breaker');

export const BlockCause = z.enum([
  'breaker',
  'question',
  'hold',
  'rollback_limit',
  'tool_loop',
  'attempt_budget',
  'spawn_budget',
  'spend_cap',
  'dependency_cancelled',
  'signal_expired',
]);
export type BlockCause = z.infer<typeof BlockCause>;

/** The blocks after which a task gives no result unless a person steps in. The others wait for a person's decision. */
export const failureCauses = [
  'breaker',
  'rollback_limit',
  'tool_loop',
  'attempt_budget',
  'dependency_cancelled',
  'signal_expired',
] as const satisfies BlockCause[];

export const Review = z.enum(['approve', 'request_changes']);
export type Review = z.infer<typeof Review>;

/** Whether it is done, and its dependents must still wait for a person to approve the result. */
export const awaitsApproval = (task: { state: TaskState; needsApproval: boolean; review: Review | null }) =>
  task.needsApproval && task.state === 'done' && task.review !== 'approve';

export const Task = z
  .object({
    id: z.string(),
    key: z.string().nullable(),
    title: z.string(),
    queue: z.string(),
    daemonName: z.string().nullable(),
    briefId: z.string().nullable(),
    payload: z.unknown(),
    priority: z.int(),
    labels: z.record(z.string(), z.string()),
    state: TaskState,
    stateSince: Time,
    notBefore: Time.nullable(),
    concurrencyKey: z.string().nullable(),
    concurrencyLimit: z.int(),
    consecutiveFailures: z.int(),
    failureLimit: z.int(),
    attemptCount: z.int(),
    maxAttempts: z.int(),
    leaseMs: z.int(),
    timeoutMs: z.int().nullable(),
    ...Caps.shape,
    usage: Usage.describe('With all that it spawned'),
    loopLimit: z.int(),
    lastError: z.string().nullable(),
    failedForGood: z.boolean().describe('It is blocked or cancelled after a permanent failure'),
    block: z
      .object({
        cause: BlockCause,
        reason: z.string(),
        since: Time,
        until: Time.nullable().describe('When a hold ends by itself'),
      })
      .nullable(),
    result: z.unknown(),
    resultUrl: z
      .string()
      .optional()
      .describe(
        'In a list, in place of a result of more than 16 KiB, which is null there. It answers `{result}`',
      ),
    review: Review.nullable(),
    questioned: z.boolean(),
    needsApproval: z.boolean(),
    submittedBy: z.string().nullable(),
    version: z.int(),
    createdAt: Time,
    origin: Origin.nullable(),
  })
  .meta({ id: 'Task' });
export type Task = z.infer<typeof Task>;

export const DependsOn = z.array(Id).max(limits.dependencies);

export const Dependencies = z.strictObject({
  dependsOn: DependsOn.default([]),
  optionalDependsOn: DependsOn.default([]).describe(
    'Tasks that it waits for, but that may fail or be cancelled',
  ),
});
export type Dependencies = z.output<typeof Dependencies>;

export const AllChildren = z
  .boolean()
  .optional()
  .describe('All that the task has spawned, as optional dependencies');

/** A task that another has spawned, as a claim lists it. */
export const Child = Task.pick({ id: true, key: true, title: true, state: true, failedForGood: true }).meta({
  id: 'Child',
});
export type Child = z.infer<typeof Child>;

/** One that ended by failing for good is stored as cancelled, though nobody called it off. */
export const stateInWords = ({ state, failedForGood }: Pick<Task, 'state' | 'failedForGood'>) =>
  state === 'cancelled' && failedForGood ? 'failed' : state;

export const NewTask = z.strictObject({
  title: Title,
  queue: Name,
  briefId: Id.nullish(),
  payload: Value.optional(),
  priority: z.int32().default(0).describe('Higher goes first'),
  ...Dependencies.shape,
  labels: TaskLabels.optional().describe('To find it by. A spawned task has those of its creator by default'),
  needsApproval: z
    .boolean()
    .default(false)
    .describe('Its dependents wait until someone other than its submitter approves its result'),
  key: Name.nullish().describe('While a task with this key is unfinished, creating it again gives that task'),
  daemonName: Name.nullish().describe('Only this daemon may claim it'),
  notBefore: TimeWithOffset.nullish(),
  concurrencyKey: Name.nullish().describe('Names what it must not share, such as a repository or an account'),
  concurrencyLimit: z.int32().min(1).default(1).describe('How many tasks with its key may run at once'),
  hold: Prose.optional().describe('Creates it on hold, with this reason'),
  failureLimit: z.int32().min(1).default(3),
  maxAttempts: z.int32().min(1).default(50),
  loopLimit: z
    .int32()
    .min(0)
    .default(30)
    .describe(
      'An attempt is stopped once it has made the same tool calls so many times in a row. 0 is never',
    ),
  retryDelayMs: Milliseconds.default(5000),
  leaseMs: Milliseconds.min(500).default(60_000),
  timeoutMs: Milliseconds.min(1).nullish(),
  ...NewCaps.shape,
});
export type NewTask = z.input<typeof NewTask>;

/** A task created together with others, whose `dependsOn` can name its `ref`. */
export const SiblingTask = NewTask.extend({ ref: Name.optional() });
export type SiblingTask = z.output<typeof SiblingTask>;

/** Lists, actions, verdicts and exports all choose their tasks by this. */
export const TaskFilter = z.strictObject({
  state: TaskState.optional(),
  cause: BlockCause.optional(),
  queue: z.string().max(limits.nameLength).optional(),
  briefId: Id.optional(),
  sourceId: Id.optional(),
  review: z
    .enum(['none', ...Review.options])
    .optional()
    .describe('`none` is the review queue'),
  questioned: Flag.optional(),
  needsApproval: Flag.optional(),
  final: Flag.optional().describe('Whether no other task depends on it. True leaves out intermediate steps'),
  daemon: Name.optional().describe(
    "The name or id of the daemon of its latest attempt, which made a done task's result",
  ),
  host: Name.optional().describe("That daemon's host"),
  version: Name.optional().describe("That daemon's version"),
  label: LabelFilter.optional(),
  since: TimeWithOffset.optional().describe('It entered its present state at this time or later'),
  until: TimeWithOffset.optional().describe('It did so before this time'),
  q: SearchText.optional().describe('Searches titles, briefs, errors and results'),
  words: SearchText.optional().describe('Like `q`, for each of its words in any order'),
});
export type TaskFilter = z.output<typeof TaskFilter>;

export const TaskQuery = PageRequest.extend({
  ...TaskFilter.shape,
  order: z.enum(['oldest', 'newest']).default('oldest'),
  results: z
    .enum(['small', 'whole'])
    .default('small')
    .describe('With `whole`, large results are not left out'),
});
