import * as z from 'zod';
import { type AdjustableField, adjustableFields, adjustables, maxOf } from './adjustables';
import {
  DeadlineMs,
  Flag,
  Id,
  Name,
  PageRequest,
  Prose,
  SearchText,
  Time,
  TimeWithOffset,
  Value,
} from './fields';
import { limits } from './limits';
import { Address } from './signal';
import { TargetKind } from './target-kind';
import { TaskFilter, type TaskState, unfinishedStates } from './task';

export const ActionType = z.enum([
  'drain',
  'retarget',
  'unblock',
  'adjust',
  'answer',
  'advise',
  'wake',
  'rerun',
  'complete',
  'poke',
  'pause',
  'resume',
  'hold',
  'start_over',
  'cancel',
  'acknowledge',
  'snooze',
]);
export type ActionType = z.infer<typeof ActionType>;

interface ActionRule {
  targets: readonly TargetKind[];
  /** The states in which a task can be its target. */
  taskStates: readonly TaskState[];
  undoable: boolean;
}

/** The server's guards and the console's buttons both derive from this table. */
export const actionRules: Record<ActionType, ActionRule> = {
  drain: { targets: ['daemon'], taskStates: [], undoable: true },
  retarget: { targets: ['task', 'signal', 'daemon'], taskStates: unfinishedStates, undoable: true },
  unblock: { targets: ['task'], taskStates: ['blocked'], undoable: true },
  adjust: { targets: ['task', 'brief', 'queue'], taskStates: unfinishedStates, undoable: true },
  answer: { targets: ['signal'], taskStates: [], undoable: false },
  advise: { targets: ['task'], taskStates: ['running'], undoable: false },
  wake: { targets: ['task'], taskStates: ['waiting'], undoable: true },
  rerun: { targets: ['task'], taskStates: ['done', 'cancelled'], undoable: true },
  complete: { targets: ['task'], taskStates: unfinishedStates, undoable: true },
  poke: { targets: ['task', 'signal', 'daemon'], taskStates: ['ready', 'running'], undoable: false },
  pause: { targets: ['queue'], taskStates: [], undoable: true },
  // Resuming a task lets it run once in its paused queue, which is how a fix is tried on a few first.
  resume: { targets: ['task', 'daemon', 'queue'], taskStates: ['ready', 'blocked'], undoable: true },
  hold: { targets: ['task'], taskStates: unfinishedStates, undoable: true },
  // The discarded work stays under a ref in the repository, where no undo of the server's could reach it.
  start_over: { targets: ['task'], taskStates: [...unfinishedStates, 'done'], undoable: false },
  cancel: { targets: ['task', 'signal'], taskStates: unfinishedStates, undoable: true },
  acknowledge: { targets: ['finding'], taskStates: [], undoable: true },
  snooze: { targets: ['finding'], taskStates: [], undoable: true },
};

/** Whether it acts on a finding itself. Any other action on a finding acts on its members. */
export const quietsFinding = (type: ActionType) => actionRules[type].targets.includes('finding');

/**
 * Who is given an action's reason, beside the audit log. An `agent` may find it in its prompt. A `daemon` is told why
 * it is drained or has lost an attempt. The console says so as the reason is typed.
 */
export const reasonReaders: Record<ActionType, 'agent' | 'daemon' | null> = {
  drain: 'daemon',
  retarget: 'daemon',
  unblock: 'agent',
  adjust: null,
  answer: 'agent',
  advise: 'agent',
  wake: 'agent',
  rerun: 'agent',
  poke: 'agent',
  pause: null,
  resume: 'agent',
  hold: 'daemon',
  start_over: 'agent',
  cancel: 'daemon',
  complete: 'daemon',
  acknowledge: null,
  snooze: null,
};

/** The actions that take `forMs`. */
export const timedActions: ActionType[] = ['snooze', 'hold', 'pause', 'drain'];

export const ActionFilter = z
  .strictObject({
    findingKey: z.string().min(1).max(limits.titleLength).optional(),
    ...TaskFilter.shape,
    // Other kinds of target have other states, and a blank that a list ignores would here match everything.
    state: Name.optional(),
    cause: Name.optional(),
    queue: Name.optional(),
    q: SearchText.trim().min(1).optional(),
    words: SearchText.trim().min(1).optional(),
    kind: TargetKind.optional().describe('Which kind of target to match, for an action that takes several'),
  })
  .refine(
    (filter) => Object.entries(filter).some(([key, value]) => key !== 'kind' && value !== undefined),
    'Must not be empty',
  );
export type ActionFilter = z.infer<typeof ActionFilter>;

const TargetIds = z.array(Id).min(1).max(limits.batchItems).optional();

function settingSchema(field: AdjustableField) {
  const adjustable = adjustables[field];
  const { unit, min, optional, label } = adjustable;
  const value = (unit.whole ? z.int() : z.number()).min(min).max(maxOf(adjustable));
  const about = `For adjust: the new ${label}${optional ? ', or null for none' : ''}`;
  return (optional ? value.nullable() : value).optional().describe(about);
}

const settings = Object.fromEntries(adjustableFields.map((field) => [field, settingSchema(field)])) as Record<
  AdjustableField,
  ReturnType<typeof settingSchema>
>;

/** An action without its reason, which is how a finding's remedy proposes it. */
export const ActionDraft = z.strictObject({
  type: ActionType,
  taskIds: TargetIds,
  daemonIds: TargetIds,
  signalIds: TargetIds,
  briefIds: TargetIds,
  queues: TargetIds,
  filter: ActionFilter.optional(),
  to: Address.optional().describe('For retarget'),
  option: Name.optional().describe('For answer: the id of the option that is chosen'),
  decision: Name.optional().describe('For a live source whose preview `asks`: the id of the chosen option'),
  deadlineMs: DeadlineMs.optional().describe('For drain: revoke whatever still runs after this long'),
  forMs: z
    .int()
    .min(1, 'Must be more than 0, or it would end in the past')
    .max(limits.forMs, 'Must be at most 30 days. It is a duration, and not a time')
    .optional()
    .describe('For snooze, hold, pause and drain: it ends by itself after this long'),
  restart: z.boolean().optional().describe('For drain: bind this generation only, which exits once empty'),
  without: TargetIds.describe('For wake: drop these dependencies, and leave any wait for a signal as it is'),
  withDependents: z
    .boolean()
    .optional()
    .describe('For rerun: take in all that was built on the targets, even if it is running'),
  result: Value.optional().describe("For complete: the task's result, which its dependents are given"),
  ...settings,
  limit: z.int().min(1).optional().describe('Apply to the first so many targets'),
});
export type ActionDraft = z.infer<typeof ActionDraft>;

export const ActionRequest = ActionDraft.extend({
  reason: Prose.default('').describe(
    'Only poke, acknowledge, snooze and an answer with an option may leave it out',
  ),
  dryRun: z.boolean().default(false),
  expectedVersions: z
    .record(Id, z.int().nullable())
    .optional()
    .describe('From a preview. Only these targets are touched, and only if unchanged. Null leaves one alone'),
});
export type ActionRequest = z.input<typeof ActionRequest>;

export const UndoRequest = z.strictObject({ reason: Prose.default(''), dryRun: z.boolean().default(false) });

export const ActionResult = z
  .object({
    targetKind: TargetKind,
    targetId: z.string(),
    label: z.string().describe("The target's title or name"),
    outcome: z.enum(['applied', 'skipped', 'failed']),
    detail: z.string(),
    version: z.int().nullable().describe('In a preview, as it is now; otherwise as the action left it'),
  })
  .meta({ id: 'ActionResult' });
export type ActionResult = z.infer<typeof ActionResult>;

export function countOutcomes(results: Pick<ActionResult, 'outcome'>[]) {
  const counts = { applied: 0, skipped: 0, failed: 0 };
  for (const { outcome } of results) counts[outcome]++;
  return counts;
}

/** What another system will take only from a person, such as their word for what a stopped run did. */
export const Decision = z.object({
  text: z.string(),
  options: z.array(z.object({ id: z.string(), label: z.string() })),
});
export type Decision = z.infer<typeof Decision>;

export const ActionReport = z
  .object({
    id: z.string().nullable().describe('Null on a dry run'),
    summary: z.string().describe('"Releases 1 task, and 40 behind it."'),
    warnings: z.array(z.string()),
    asks: Decision.optional().describe('The targets that need it are skipped unless `decision` is given'),
    undoable: z.boolean(),
    pokeIds: z
      .array(z.string())
      .describe('The signals that a poke sent or offered again. Their replies are the answers'),
    results: z.array(ActionResult),
  })
  .meta({ id: 'ActionReport' });
export type ActionReport = z.infer<typeof ActionReport>;

/** What the audit log records besides actions and undos. */
export const RecordedType = z.enum([
  'approve',
  'request_changes',
  'save_schedule',
  'run_schedule',
  'pause_schedule',
  'resume_schedule',
  'remove_schedule',
  'create_token',
  'replace_token',
  'revoke_token',
  'set_price',
  'remove_price',
]);
export type RecordedType = z.infer<typeof RecordedType>;

export const AuditEntry = z
  .object({
    id: z.string(),
    type: z.enum([...ActionType.options, 'undo', ...RecordedType.options]),
    actor: z.string(),
    reason: z.string().describe('Empty if none was given'),
    summary: z.string(),
    request: ActionDraft.partial(),
    createdAt: Time,
    counts: z.record(ActionResult.shape.outcome, z.int()),
    results: z.array(ActionResult).describe('The first 20. `GET /actions/{id}/results` pages through all'),
    undoable: z.boolean(),
    undoesId: z.string().nullable(),
    undoneById: z.string().nullable(),
    restored: z.enum(['all', 'some', 'nothing']).nullable().describe('How much its undo restored'),
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditQuery = PageRequest.extend({
  type: AuditEntry.shape.type.optional(),
  all: Flag.optional().describe('Also list verdicts, tokens and prices'),
  since: TimeWithOffset.optional().describe('Made at this time or later'),
  until: TimeWithOffset.optional().describe('Made before this time'),
  q: SearchText.optional().describe(
    'Searches actors, reasons and summaries, and the names and ids of targets',
  ),
});
