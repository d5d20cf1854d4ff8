import * as z from 'zod';
import { Id, Time } from './fields';
import { limits } from './limits';
import { Answer } from './question';

export const Verdict = z.enum(['comment', 'approve', 'request_changes']);

export const FeedbackKind = z.enum([
  'failure',
  'rollback',
  'start_over',
  ...Verdict.options,
  'unblock',
  'answer',
  'wake',
  'rerun',
  'timeout',
]);
export type FeedbackKind = z.infer<typeof FeedbackKind>;

export const FeedbackSource = z.enum(['system', 'reviewer', 'operator']);

export const sourceOfFeedback = {
  failure: 'system',
  rollback: 'system',
  start_over: 'operator',
  comment: 'reviewer',
  approve: 'reviewer',
  request_changes: 'reviewer',
  unblock: 'operator',
  answer: 'operator',
  wake: 'operator',
  rerun: 'operator',
  timeout: 'system',
} as const satisfies Record<FeedbackKind, z.infer<typeof FeedbackSource>>;

const LinePlace = z.strictObject({
  path: z.string().min(1).max(limits.pathLength),
  number: z.int32().min(1),
  side: z
    .enum(['new', 'old'])
    .default('new')
    .describe('`old` counts the lines as they were, for one that was removed'),
});
export const CommentedLine = z.object({ ...LinePlace.shape, text: z.string().describe('The line itself') });
export type CommentedLine = z.infer<typeof CommentedLine>;

export const Score = z.number().min(-1e9).max(1e9).describe('A mark for the result, on your own scale');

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
    line: CommentedLine.optional().describe('The line of a diff that it is about'),
    score: z.number().nullable(),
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
  line: true,
  question: true,
  answer: true,
});
export type GivenFeedback = z.infer<typeof GivenFeedback>;

export const EventId = z.string().regex(/^\d{1,18}$/, 'Not the id of an event');

export const NewFeedback = z.strictObject({
  verdict: Verdict,
  text: z
    .string()
    .max(limits.proseLength)
    .default('')
    .describe('Only an approval may leave it empty, or a request for changes that follows comments on lines'),
  score: Score.optional(),
  attemptId: Id.optional().describe('The attempt whose result was reviewed; 409 if a newer result exists'),
  eventId: EventId.optional(),
  spanId: Id.optional(),
  line: LinePlace.optional().describe("A line of the attempt's diff, by default of the task's latest"),
  reopen: z.boolean().default(true).describe('Whether `request_changes` runs the task again'),
});
export type NewFeedback = z.input<typeof NewFeedback>;
