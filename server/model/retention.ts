import * as z from 'zod';
import { Time } from './fields';

export const RetentionCounts = z.object({
  briefs: z.int().default(0),
  tasks: z.int().default(0),
  artifacts: z.int().default(0),
  logChunks: z.int(),
  diffs: z.int().default(0),
  spanContents: z.int(),
  textPieces: z.int().default(0).describe('Pieces of the conversations in those contents'),
  findings: z.int().default(0),
  alertMessages: z.int(),
  sessions: z.int(),
  signInLinks: z.int(),
});
export type RetentionCounts = z.infer<typeof RetentionCounts>;

export const RetentionPass = z.object({ startedAt: Time, durationMs: z.int(), deleted: RetentionCounts });
export type RetentionPass = z.infer<typeof RetentionPass>;

export const Retention = z
  .object({
    days: z.int().describe('How long the details of finished work are kept. 0 is for ever'),
    finishedDays: z.int().describe('How long finished briefs and tasks themselves are kept. 0 is for ever'),
    removed: z
      .object({ briefs: z.int(), doneTasks: z.int(), cancelledTasks: z.int(), attempts: z.int() })
      .describe('All the finished work that has been removed'),
    lastPass: RetentionPass.nullable(),
  })
  .meta({ id: 'Retention' });
export type Retention = z.infer<typeof Retention>;
