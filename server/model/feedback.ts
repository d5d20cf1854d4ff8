import { z } from 'zod';
import { Id, Time } from './fields';
import { limits } from './limits';
import { Answer } from './question';

export const Verdict = z.enum(['comment', 'approve', 'request_changes']);

export const FeedbackKind = z.enum([
  'failure',
  'rollback',
  ...Verdict.options,
  'unblock',
  'answer',
  'wake',
  'rerun',
]);
export type FeedbackKind = z.infer<typeof FeedbackKind>;

export const FeedbackSource = z.enum(['system', 'reviewer', 'operator']);

export const sourceOfFeedback = {
  failure: 'system',
  rollback: 'system',
  comment: 'reviewer',
  approve: 'reviewer',
  request_changes: 'reviewer',
  unblock: 'operator',
  answer: 'operator',
  wake: 'operator',
  rerun: 'operator',
} as const satisfies Record<FeedbackKind, z.infer<typeof FeedbackSource>>;

export const Feedback = z
  .object({
    id: z.string(),
    taskId: z.string(),
    source: FeedbackSource,
    kind: FeedbackKind,
    verdict: Verdict.nullable(),
    text: z.string(),
    question: z.string().optional().describe('The question that it answers'),
    answer: Answer.optional().describe('Only where a person answered a question that was sent as a signal'),
    author: z.string(),
    attemptId: z.string().nullable().describe('The attempt that it is about'),
    eventId: z.string().nullable().describe('The step of the trace that it is about'),
    spanId: z.string().nullable().describe('The span that it is about'),
    createdAt: Time,
  })
  .meta({ id: 'Feedback' });
export type Feedback = z.infer<typeof Feedback>;

/** Feedback as a claim or a turn carries it. */
export const GivenFeedback = Feedback.pick({
  id: true,
  source: true,
  text: true,
  question: true,
  answer: true,
});
export type GivenFeedback = z.infer<typeof GivenFeedback>;

export const EventId = z.string().regex(/^\d{1,18}$/, 'Not the id of an event');

export const NewFeedback = z.strictObject({
  verdict: Verdict,
  text: z.string().max(limits.proseLength).default('').describe('Only an approval may leave it empty'),
  attemptId: Id.optional().describe('The attempt whose result was reviewed; 409 if a newer result exists'),
  eventId: EventId.optional(),
  spanId: Id.optional(),
  reopen: z.boolean().default(true).describe('Whether `request_changes` runs the task again'),
});
export type NewFeedback = z.input<typeof NewFeedback>;
