import * as z from 'zod';
import { Time } from './fields';
import { Usage } from './spend';
import { unfinishedStates } from './task';

/** A queue's history is its last hour, in steps of this length. */
export const historyStepMs = 2 * 60_000;
export const historySteps = 30;

export const Queue = z
  .object({
    name: z.string(),
    sourceId: z.string().nullable().describe('Set on the queue of a mirrored system'),
    counts: z.record(z.enum(unfinishedStates), z.int()),
    claimable: z.int().describe('How many of its ready tasks lack nothing but a daemon'),
    waitingSince: Time.nullable().describe('When its longest-waiting ready task became due'),
    activeDaemons: z.int(),
    pause: z
      .object({
        cause: z.enum(['breaker', 'operator']),
        reason: z.string(),
        since: Time,
        until: Time.nullable().describe('When it ends by itself'),
      })
      .nullable(),
    maxDailyCostUsd: z.number().nullable(),
    maxDailyTokens: z.int().nullable(),
    usage: Usage.describe('Today, in UTC'),
    history: z
      .array(
        z.object({
          at: Time.describe('The end of the step'),
          done: z.int(),
          failed: z.int(),
          depth: z.int().describe('Unfinished tasks at that time, less those cancelled since'),
        }),
      )
      .describe('The last hour, oldest first'),
  })
  .meta({ id: 'Queue' });
export type Queue = z.infer<typeof Queue>;
