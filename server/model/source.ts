import { z } from 'zod';
import { Time } from './fields';
import { TaskState } from './task';

export const SourceLabel = z.object({
  id: z.string(),
  kind: z.string().describe('The format that it was read from, such as `hermes`'),
  name: z.string(),
  asOf: Time.describe('The time that its work is judged at: for a snapshot, that of its last event'),
});
export type SourceLabel = z.infer<typeof SourceLabel>;

export const SourceCounts = z.object({
  briefs: z.int(),
  tasks: z.int(),
  dependencies: z.int(),
  attempts: z.int(),
  daemons: z.int(),
  events: z.int(),
  feedback: z.int(),
  turns: z.int(),
  rollbacks: z.int(),
});
export type SourceCounts = z.infer<typeof SourceCounts>;

export const Source = SourceLabel.extend({
  importedAt: Time,
  counts: SourceCounts,
  taskCounts: z.record(TaskState, z.int()),
  warnings: z.array(z.string()).describe('What the last import could not make sense of'),
}).meta({ id: 'Source' });
export type Source = z.infer<typeof Source>;

/** The query of `POST /sources`, whose body is the file itself. */
export const ImportQuery = z.strictObject({
  name: z.string().trim().min(1).max(1000).describe("The file's name"),
});

export const Imported = z
  .object({
    format: z.string(),
    summary: z.string().describe('"38 tasks, 16 links, 34 runs, 353 events, 8 comments"'),
    updated: z.boolean().describe('It had been imported before'),
    source: Source.nullable().describe('Null for a format that holds no tasks, such as spans'),
  })
  .meta({ id: 'Imported' });
export type Imported = z.infer<typeof Imported>;
