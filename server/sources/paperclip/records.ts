// What Paperclip's API gives, cut down to the fields that we use. Parsing drops the rest, which is what keeps agents'
// configuration out of the mirror. States are plain strings, since Paperclip adds new ones often.
import * as z from 'zod';

/** Ids go into the paths of later calls. */
const Id = z.string().regex(/^[\w-]{1,100}$/);
const Time = z.iso.datetime({ offset: true }).transform((text) => new Date(text));
const maybe = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const [text, id, time, count] = [maybe(z.string()), maybe(Id), maybe(Time), maybe(z.number())];

export const Company = z.object({ id: Id, name: z.string(), status: z.string(), issuePrefix: text });
export type Company = z.infer<typeof Company>;

export const Agent = z.object({
  id: Id,
  name: z.string(),
  role: text,
  status: z.string(),
  pauseReason: text,
  pausedAt: time,
  errorReason: text,
  reportsTo: id,
  lastHeartbeatAt: time,
  createdAt: Time,
  updatedAt: Time,
});
export type Agent = z.infer<typeof Agent>;

export const Incident = z.object({
  id: Id,
  scopeType: z.string(),
  scopeId: Id,
  scopeName: z.string(),
  thresholdType: z.string(),
  amountLimit: z.number(),
  amountObserved: z.number(),
});
export type Incident = z.infer<typeof Incident>;
export const Budgets = z.object({ activeIncidents: z.array(Incident) });

export const Activity = z.object({
  id: Id,
  action: z.string(),
  entityType: z.string(),
  entityId: z.string(),
  runId: id,
});
export type Activity = z.infer<typeof Activity>;

export const ListedIssue = z.object({
  id: Id,
  identifier: text,
  title: z.string(),
  description: text,
  status: z.string(),
  parentId: id,
  createdAt: Time,
  updatedAt: Time,
});
export type ListedIssue = z.infer<typeof ListedIssue>;

export const Issue = ListedIssue.extend({
  priority: text,
  projectId: id,
  assigneeAgentId: id,
  assigneeUserId: text,
  conversationAgentId: id,
  checkoutRunId: id,
  executionRunId: id,
  monitorNextCheckAt: time,
  blockedTransitionAt: time,
  completedAt: time,
  cancelledAt: time,
  hiddenAt: time,
  blockedBy: z.array(z.object({ id: Id, title: z.string(), status: z.string() })).default([]),
  unblockDescriptor: maybe(z.object({ action: z.string() })),
  executionBlocker: maybe(z.object({ recoveryActionId: id, runId: id, agentId: id, nextAction: text })),
  activeRecoveryAction: maybe(z.object({ id: Id, kind: z.string(), ownerType: text, nextAction: text })),
});
export type Issue = z.infer<typeof Issue>;

const runFields = {
  agentId: Id,
  status: z.string(),
  invocationSource: text,
  errorCode: text,
  logBytes: count,
  usageJson: maybe(
    z.object({
      model: text,
      inputTokens: count,
      cachedInputTokens: count,
      outputTokens: count,
      costUsd: count,
    }),
  ),
  createdAt: Time,
  startedAt: time,
  finishedAt: time,
};

export const Run = z
  .object({
    ...runFields,
    id: Id,
    error: text,
    lastOutputAt: time,
    lastOutputBytes: count,
    contextSnapshot: maybe(z.object({ issueId: text, wakeReason: text })),
  })
  .transform(({ contextSnapshot, ...run }) => ({ ...run, ...contextSnapshot }));

/** An issue's own list of runs has no limit, but lacks the fields that are optional in `Run`. */
export const RunOfIssue = z
  .object({ ...runFields, runId: Id, contextIssueId: text })
  .transform(({ runId, contextIssueId, ...run }) => ({ ...run, id: runId, issueId: contextIssueId }));

export type Run = Omit<z.infer<typeof RunOfIssue>, 'issueId'> & Partial<z.infer<typeof Run>>;

export const Comment = z.object({
  id: Id,
  body: z.string(),
  authorAgentId: id,
  authorUserId: text,
  createdByRunId: id,
  deletedAt: time,
  createdAt: Time,
});
export type Comment = z.infer<typeof Comment>;

export const Approval = z.object({
  id: Id,
  type: z.string(),
  status: z.string(),
  payload: maybe(z.object({ title: text.catch(undefined), summary: text.catch(undefined) })),
  decisionNote: text,
  decidedByUserId: text,
  decidedAt: time,
  createdAt: Time,
});
export type Approval = z.infer<typeof Approval>;

export const Interaction = z.object({
  id: Id,
  kind: z.string(),
  status: z.string(),
  title: text,
  payload: maybe(z.object({ prompt: text, questions: maybe(z.array(z.object({ prompt: text }))) })),
});
export type Interaction = z.infer<typeof Interaction>;

const Wake = z.object({
  agentId: id,
  source: z.string(),
  reason: text,
  runId: text,
  status: z.string(),
  requestedAt: Time,
  claimedAt: time,
  finishedAt: time,
});
export type Wake = z.infer<typeof Wake>;

export const Wakes = z
  .object({ events: z.array(z.looseObject({ kind: z.string() })) })
  .transform(({ events }): unknown[] => events.filter(({ kind }) => kind === 'wake_request'))
  .pipe(z.array(Wake));

export const HoldState = z.object({
  activePauseHold: maybe(z.object({ holdId: Id, rootIssueId: Id, reason: text })),
});
export type Hold = NonNullable<z.infer<typeof HoldState>['activePauseHold']>;

export const Cost = z.object({
  costCents: z.number(),
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
});
export type Cost = z.infer<typeof Cost>;

export const isFinished = ({ status }: { status: string }) => status === 'done' || status === 'cancelled';
export const isRunning = ({ status }: Run) => status === 'running';
export const isQueued = ({ status }: Run) => status === 'queued' || status === 'scheduled_retry';
/** A run in a state that we do not know is open until it has an end. */
export const hasEnded = (run: Run) => !isRunning(run) && !isQueued(run) && run.finishedAt !== undefined;
export const hasFailed = ({ status }: Run) => ['failed', 'timed_out', 'interrupted'].includes(status);
/** An agent that hands its issue to another has its own run cancelled by that. */
export const wasHandedOver = ({ errorCode }: Run) => errorCode === 'issue_reassigned';
export const endedWell = (run: Run) => run.status === 'succeeded' || wasHandedOver(run);
