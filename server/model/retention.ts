import { z } from 'zod';
import { Time } from './fields';

export const RetentionCounts = z.object({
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
    lastPass: RetentionPass.nullable(),
  })
  .meta({ id: 'Retention' });
export type Retention = z.infer<typeof Retention>;
