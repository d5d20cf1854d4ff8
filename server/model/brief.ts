import * as z from 'zod';
import { Id, LongText, Origin, PageRequest, Prose, SearchText, Time, Title } from './fields';
import { limits } from './limits';
import { Caps, NewCaps, Usage } from './spend';
import { SiblingTask, Task, TaskState } from './task';

export const NewBrief = z.strictObject({
  title: Title,
  body: LongText.describe('Markdown'),
  ...NewCaps.shape,
  tasks: z
    .array(SiblingTask.omit({ briefId: true }))
    .max(limits.batchItems)
    .default([]),
});
export type NewBrief = z.input<typeof NewBrief>;

const ExpectedRevision = z
  .int32()
  .min(1)
  .optional()
  .describe('The revision that you read. If the brief has a newer one, the answer is 409');

export const NewRevision = z.strictObject({
  title: Title.optional(),
  body: LongText,
  note: Prose.optional(),
  expectedRevision: ExpectedRevision,
});

export const Revert = z.strictObject({
  revision: z.int32().min(1).describe('The revision whose text comes back'),
  reason: Prose.optional(),
  expectedRevision: ExpectedRevision,
});

export const BriefSummary = z
  .object({
    id: z.string(),
    revision: z.int(),
    title: z.string(),
    scheduleId: z.string().nullable().describe('The schedule that made it'),
    taskCounts: z.record(TaskState, z.int()),
    failedCount: z.int().describe('Those of the cancelled tasks that failed for good'),
    ...Caps.shape,
    createdAt: Time,
    origin: Origin.nullable(),
  })
  .meta({ id: 'BriefSummary' });
export type BriefSummary = z.infer<typeof BriefSummary>;

export const Brief = BriefSummary.extend({
  body: z.string(),
  usage: Usage,
  tasks: z
    .array(Task)
    .describe('The first 1,000, or as many as fit. `GET /tasks?briefId=` pages through all'),
}).meta({ id: 'Brief' });
export type Brief = z.infer<typeof Brief>;

export const CreatedBrief = Brief.extend({
  existingTaskIds: z
    .array(z.string())
    .describe(
      'Those of `tasks` that were not created now: they had the key, or an earlier attempt had submitted them',
    ),
});
export type CreatedBrief = z.infer<typeof CreatedBrief>;

export const Revision = z
  .object({
    number: z.int(),
    title: z.string(),
    body: z.string(),
    note: z.string().nullable(),
    revertedTo: z.int().nullable(),
    author: z.string(),
    createdAt: Time,
  })
  .meta({ id: 'Revision' });
export type Revision = z.infer<typeof Revision>;

export const BriefQuery = PageRequest.extend({
  state: TaskState.optional().describe('Has a task in this state'),
  queue: z.string().max(limits.nameLength).optional().describe('Has a task in this queue'),
  sourceId: Id.optional(),
  q: SearchText.optional().describe('Searches titles and bodies'),
});
