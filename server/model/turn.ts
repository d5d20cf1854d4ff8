import * as z from 'zod';
import { GivenFeedback } from './feedback';
import { Id, Name, PageRequest, Time, Value } from './fields';
import { limits } from './limits';

export const RollbackCause = z.enum([
  'tool_error',
  'unknown_tool',
  'empty_result',
  'duplicate',
  'format',
  'refusal',
  'other',
]);
export type RollbackCause = z.infer<typeof RollbackCause>;

export const NewTurn = z.strictObject({
  scope: Name.default('main').describe("Names one sub-agent's run"),
  parentCallId: Id.optional().describe('The call that delegated to this scope'),
});
export type NewTurn = z.input<typeof NewTurn>;

export const BegunTurn = z.object({
  id: z.string(),
  number: z.int(),
  feedback: z.array(GivenFeedback).describe("What is new since this scope's last commit"),
});
export type BegunTurn = z.infer<typeof BegunTurn>;

export const NewCall = z.strictObject({
  tool: Name,
  key: z.string().max(limits.proseLength).nullish().describe('A call without one is never a duplicate'),
  arguments: Value.optional(),
});
export type NewCall = z.input<typeof NewCall>;

export const StagedCall = z.object({
  id: z.string(),
  duplicate: z.boolean(),
  checkpoint: z
    .boolean()
    .describe('It was committed before, in this attempt or an earlier one, and gave `output`'),
  output: z.unknown().optional(),
});
export type StagedCall = z.infer<typeof StagedCall>;

export const TurnCommit = z.strictObject({
  summary: z.string().max(limits.proseLength).optional(),
  results: z
    .array(
      z.strictObject({
        callId: Id,
        ok: z.boolean(),
        output: Value.optional(),
        partial: z
          .boolean()
          .optional()
          .describe('`output` is only a record of what the tool gave, and so is no checkpoint'),
      }),
    )
    .max(limits.callsPerTurn)
    .default([])
    .describe('A call that is not listed succeeded'),
});
export type TurnCommit = z.input<typeof TurnCommit>;

export const TurnRollback = z.strictObject({ cause: RollbackCause, detail: z.string() });
export type TurnRollback = z.infer<typeof TurnRollback>;

export const RolledBack = z.object({ consecutiveRollbacks: z.int(), limitReached: z.boolean() });
export type RolledBack = z.infer<typeof RolledBack>;

const RollbackKind = z.enum(['turn', 'brief', 'action', 'start_over']);

export const Rollback = z
  .object({
    id: z.string(),
    kind: RollbackKind,
    at: Time,
    actor: z.string(),
    cause: z
      .string()
      .describe("A turn's cause or `abandoned`; `revert`; `start_over`; or the type of the undone action"),
    detail: z.string(),
    taskId: z.string().nullable(),
    briefId: z.string().nullable(),
    actionId: z.string().nullable(),
    title: z.string().nullable().describe('Of the task or brief'),
    attemptId: z.string().nullable(),
    turnId: z.string().nullable(),
    turnNumber: z.int().nullable(),
    scope: z.string().nullable(),
    streak: z.int().describe('Its place in a run of rollbacks in one scope'),
    falseDuplicate: z.boolean(),
    tool: z.string().nullable().describe('The tool that it is put down to'),
    discarded: z
      .array(z.object({ tool: z.string(), key: z.string().nullable() }))
      .describe('The first 20 calls'),
    feedback: z.string().nullable(),
    recovered: z.boolean().nullable().describe('Whether the next turn committed. Null while that is open'),
  })
  .meta({ id: 'Rollback' });
export type Rollback = z.infer<typeof Rollback>;

export const RollbackQuery = PageRequest.extend({
  taskId: Id.optional(),
  kind: RollbackKind.optional(),
  cause: Name.optional(),
});

/** Some agents begin each key with its tool's name, which a row that shows both need not repeat. */
export const bareKey = (tool: string, key: string | null) =>
  key?.startsWith(`${tool}_`) ? key.slice(tool.length + 1) : key;
