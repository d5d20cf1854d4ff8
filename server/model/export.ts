import * as z from 'zod';
import { AuditEntry, AuditQuery } from './action';
import { Flag, Time } from './fields';
import { Usage } from './spend';
import { Review, Task, TaskFilter } from './task';

export const exportTypes = {
  csv: 'text/csv; charset=utf-8',
  jsonl: 'application/x-ndjson; charset=utf-8',
} as const;
export type ExportFormat = keyof typeof exportTypes;
export const ExportOptions = z.object({ format: z.enum(['csv', 'jsonl']).default('csv') });

export const ResultsQuery = TaskFilter.extend({
  earlier: Flag.optional().describe("Also each task's earlier results, such as those that were rejected"),
});

export const AuditExportQuery = AuditQuery.pick({ type: true, q: true, since: true, until: true });

const text = z.string().nullable();

/** The order of the fields is that of a CSV's columns, here and below. */
export const ExportedResult = z.object({
  taskId: z.string(),
  ...Task.pick({ title: true, queue: true, labels: true, submittedBy: true, briefId: true }).shape,
  revision: z.int().nullable().describe('Of the brief, as the attempt was given it'),
  attemptId: z.string(),
  finishedAt: Time.nullable(),
  current: z.boolean().describe("It is the task's result now. Otherwise the task was reopened or run again"),
  daemon: text,
  host: text,
  agentVersion: text,
  verdict: Review.nullable(),
  reviewer: text,
  reviewedAt: Time.nullable(),
  score: z.number().nullable(),
  reviewText: text,
  costUsd: Usage.shape.costUsd.describe(
    'Of its attempt and those that led up to it, without what they spawned',
  ),
  costIsPartial: z.boolean(),
  inputTokens: z.int().nullable(),
  outputTokens: z.int().nullable(),
  result: z.unknown(),
});
export type ExportedResult = z.infer<typeof ExportedResult>;

export const ExportedEntry = z.object({
  ...AuditEntry.pick({ id: true, createdAt: true, actor: true, type: true, reason: true, summary: true })
    .shape,
  applied: z.int(),
  skipped: z.int(),
  failed: z.int(),
  ...AuditEntry.pick({ undoesId: true, undoneById: true, request: true }).shape,
  targetIds: z.array(z.string()).describe('All that it was applied to'),
});
export type ExportedEntry = z.infer<typeof ExportedEntry>;
