import * as z from 'zod';
import { Time } from './fields';
import { duration } from './text';

export const Return = z.object({
  at: Time,
  why: z.enum(['snooze_ended', 'turned_critical', 'grew', 'undone']),
});
export type Return = z.infer<typeof Return>;

export const returnWords: Record<Return['why'], string> = {
  snooze_ended: 'its snooze ended',
  turned_critical: 'it turned critical',
  grew: 'it stops at least twice as many tasks',
  undone: 'what quieted it was undone',
};

/** Who is seeing to a finding. None of this clears it or moves any work. */
export const Attention = z.object({
  owner: z.string().nullable().describe('Who last acknowledged it. They still own it once it has come back'),
  acknowledgedAt: Time.nullable().describe('Null again once it has come back'),
  snoozedUntil: Time.nullable(),
  snoozedBy: z.string().nullable(),
  cameBack: Return.nullable().describe('Why it is no longer quiet, if it was'),
});
export type Attention = z.infer<typeof Attention>;

export const unattended: Attention = {
  owner: null,
  acknowledgedAt: null,
  snoozedUntil: null,
  snoozedBy: null,
  cameBack: null,
};

export const isQuiet = ({ acknowledgedAt, snoozedUntil }: Attention) =>
  acknowledgedAt !== null || snoozedUntil !== null;

/**
 * How many tasks a quiet finding must stop in order to come back. Doubling alone would wake its owner at 2, 4 and 8
 * tasks, while they trickle in behind a known fault.
 */
export const worseAt = (stopped: number) => Math.max(2 * stopped, stopped + 5);

/** "Acknowledged by dana, and snoozed for another 6 h". Null for a finding that nobody has touched. */
export function describeAttention(attention: Attention, nowMs: number): string | null {
  const { owner, acknowledgedAt, snoozedUntil, snoozedBy, cameBack } = attention;
  const left = snoozedUntil && `for another ${duration(Date.parse(snoozedUntil) - nowMs)}`;
  if (acknowledgedAt && left)
    return `Acknowledged by ${owner}, and snoozed${snoozedBy === owner ? '' : ` by ${snoozedBy}`} ${left}`;
  if (acknowledgedAt) return `Acknowledged by ${owner}`;
  const owned = owner ? `. Its owner is ${owner}` : '';
  if (left) return `Snoozed by ${snoozedBy} ${left}${owned}`;
  return cameBack && `Back because ${returnWords[cameBack.why]}${owned}`;
}
