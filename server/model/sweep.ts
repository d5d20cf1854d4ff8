import * as z from 'zod';
import { Time } from './fields';

export const SweepCounts = z.object({
  daemonsLost: z.int(),
  attemptsExpired: z.int(),
  attemptsRevoked: z.int(),
  signalsFlagged: z.int(),
  signalsPoked: z.int(),
  signalsExpired: z.int(),
  waitsExpired: z.int(),
  modelCallsLost: z.int(),
});
export type SweepCounts = z.infer<typeof SweepCounts>;

export const Sweep = z
  .object({
    id: z.string(),
    actor: z.string().describe('`schedule`, or whoever asked for it'),
    startedAt: Time,
    durationMs: z.int(),
    counts: SweepCounts,
    error: z.string().nullable(),
  })
  .meta({ id: 'Sweep' });
export type Sweep = z.infer<typeof Sweep>;
