import * as z from 'zod';
import { Outcome } from './attempt';
import type { EventKind } from './event';
import { FeedbackKind } from './feedback';
import { Origin, Time } from './fields';
import { Decision } from './model-call';
import { SpanKind } from './span';
import { Cost } from './spend';
import { Task } from './task';

export const Tokens = z.object({ input: z.number(), output: z.number() });
export type Tokens = z.infer<typeof Tokens>;

const Common = z.object({
  id: z.string().describe('Of its task, attempt, turn, call, span, feedback or event'),
  parentId: z.string().nullable(),
  depth: z.int(),
  taskId: z.string().nullable(),
  eventId: z.string().nullable(),
  title: z.string(),
  note: z.string().nullable().describe('One line'),
  startMs: z.number(),
  endMs: z.number().nullable().describe('Null while it runs'),
  tokens: Tokens.nullable().describe('Its own and those of all below it, each counted once'),
  cost: Cost.nullable().describe('Of those tokens'),
  discarded: z.boolean().describe('It is a turn that was rolled back, or lies inside one'),
});

/** One row of a waterfall. Long values are left out, and fetched when the step is opened. */
export const Step = z.discriminatedUnion('type', [
  Common.extend({ type: z.literal('task'), state: Task.shape.state }),
  Common.extend({ type: z.literal('attempt'), number: z.int(), outcome: Outcome.nullable() }),
  Common.extend({
    type: z.literal('turn'),
    state: z.enum(['open', 'committed', 'rolled_back']),
    rollback: z
      .object({
        cause: z.string(),
        streak: z.int(),
        falseDuplicate: z.boolean(),
        feedbackId: z.string().nullable(),
      })
      .nullable(),
  }),
  Common.extend({ type: z.literal('call'), ok: z.boolean().nullable(), duplicate: z.boolean() }),
  Common.extend({
    type: z.literal('span'),
    kind: SpanKind,
    failed: z.boolean(),
    isEntry: z.boolean().describe('It is an entry of a transcript'),
    decision: Decision.nullable(),
  }),
  Common.extend({
    type: z.literal('feedback'),
    kind: FeedbackKind,
    aboutId: z.string().nullable().describe('The step that it comments on, or that caused it'),
    receiverIds: z.array(z.string()).describe('The attempts and turns that were given it'),
  }),
  Common.extend({ type: z.literal('event'), kind: z.custom<EventKind>() }),
]);
export type Step = z.infer<typeof Step>;
export type StepOf<Type extends Step['type']> = Extract<Step, { type: Type }>;

/** Whose trace it is: a task's, a brief's, or that of spans that belong to no attempt. */
export const TraceSubject = z.object({
  kind: z.enum(['task', 'brief', 'spans']),
  id: z.string(),
  title: z.string(),
  brief: z.object({ id: z.string(), title: z.string(), revision: z.int() }).nullable(),
  task: Task.pick({ state: true, review: true, questioned: true, needsApproval: true, submittedBy: true })
    .extend({ resultAttemptId: z.string().nullable() })
    .nullable(),
  origin: Origin.nullable(),
  sourceName: z.string().nullable(),
  asOf: Time.nullable().describe('For mirrored work, the time that its open steps run up to'),
});
export type TraceSubject = z.infer<typeof TraceSubject>;

export const Waterfall = z.object({
  steps: z.array(Step).describe('Each is followed by those below it'),
  partial: z.boolean().describe('The trace has more events or spans than these'),
});
export type Waterfall = z.infer<typeof Waterfall>;
