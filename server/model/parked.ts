import * as z from 'zod';
import { Time } from './fields';
import { duration, plural } from './text';

export const Parking = z.object({
  by: z.enum(['hold', 'pause', 'drain']),
  until: Time.nullable().describe('When it was to end by itself'),
});
export type Parking = z.infer<typeof Parking>;

export const parkingWords: Record<Parking['by'], string> = {
  hold: 'Its work was put on hold',
  pause: 'Its queue was paused',
  drain: 'The daemons of its queue were drained',
};

export const ParkedWork = z.object({
  heldCount: z.int().describe('The tasks on hold'),
  pausedCount: z.int().describe('The ready tasks in queues that a person has paused'),
  endlessCount: z.int().describe('How many of both stay so until a person releases them'),
  nextEndAt: Time.nullable().describe('When the first of the others is released'),
});
export type ParkedWork = z.infer<typeof ParkedWork>;

/** "5 tasks are parked: 3 on hold and 2 in a paused queue. The first are released in 2 h." Null if none is. */
export function describeParked(parked: ParkedWork, nowMs: number): string | null {
  const { heldCount, pausedCount, endlessCount, nextEndAt } = parked;
  const all = heldCount + pausedCount;
  if (all === 0) return null;
  const count = (number: number) => number.toLocaleString('en');
  const where =
    heldCount > 0 && pausedCount > 0
      ? `: ${count(heldCount)} on hold and ${count(pausedCount)} in a paused queue`
      : heldCount > 0
        ? ' on hold'
        : ' in a paused queue';
  const lead = `${plural(all, 'task is', 'tasks are')} parked${where}`;
  if (!nextEndAt) return `${lead}, with no end.`;
  const leftMs = Date.parse(nextEndAt) - nowMs;
  const endless = endlessCount > 0 ? `, and ${plural(endlessCount, 'task has', 'tasks have')} no end` : '';
  return `${lead}. The next release is ${leftMs < 1000 ? 'due now' : `in ${duration(leftMs)}`}${endless}.`;
}
