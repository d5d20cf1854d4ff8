import type { MirrorAttempt, MirrorTask, TaskFacts } from '../mirror';
import type { Card } from './cards';
import { holdMark } from './state';
import { field } from './values';

/** The attempts in a row that have ended without a result. A looping task's own row looks healthy. */
export function fruitlessStreak(card: Card, attempts: MirrorAttempt[]): MirrorAttempt[] {
  const streak = attempts
    .slice(attempts.findLastIndex(({ outcome }) => outcome === 'completed') + 1)
    .filter(({ outcome }) => outcome && outcome !== 'revoked');
  const [first, last] = [streak[0]?.endedAt, streak.at(-1)?.endedAt];
  if (!first || !last) return [];

  // One unblock after the last attempt is taken for a person's fix, and ends the streak. Hermes does not
  // record who unblocked, so repeated unblocks may come from a script that is part of the loop.
  const [unblock, ...others] = card.events.filter(({ kind, at }) => kind === 'unblocked' && at >= first);
  return unblock && others.length === 0 && unblock.at >= last ? [] : streak;
}

/** The outcomes of a run that leave its task waiting for somebody. */
const parkingOutcomes = new Set(['blocked', 'review_requested', 'scheduled']);

/**
 * Whether the task keeps being parked and restarted: three of its last five runs parked it as the last did.
 * Our own hold does not count.
 */
export function bounces({ blockReason }: Pick<MirrorTask, 'blockReason'>, streak: MirrorAttempt[]): boolean {
  const last = streak.at(-1)?.externalStatus ?? '';
  if (!blockReason || blockReason.startsWith(holdMark) || !parkingOutcomes.has(last)) return false;
  return streak.slice(-5).filter(({ externalStatus }) => externalStatus === last).length > 2;
}

const minuteMs = 60_000;
/** How long each guard lasts by default. Zero marks one that never ends by itself. */
const guardDurationsMs = new Map([
  ['blocker_auth', 0],
  ['rate_limit_cooldown', 5 * minuteMs],
  ['recent_success', 60 * minuteMs],
  ['active_pr', 24 * 60 * minuteMs],
]);
/**
 * Hermes can be configured with longer guards, so one gets this much more time before it counts as permanent.
 */
const graceMs = 30 * minuteMs;

const endsGuard = new Set(['claimed', 'assigned', 'unblocked', 'promoted', 'promoted_manual', 'status']);

/** The dispatcher's present run of refusals to start a ready task. */
export function guardOf({ row, events }: Card): TaskFacts['guard'] {
  if (row.status !== 'ready') return undefined;
  const all = events
    .slice(events.findLastIndex(({ kind }) => endsGuard.has(kind)) + 1)
    .filter(({ kind }) => kind === 'respawn_guarded')
    .map(({ payload, at }) => ({ reason: field(payload, 'reason') ?? 'no reason given', at }));
  const last = all.at(-1);
  const refusals = all.slice(all.findLastIndex(({ reason }) => reason !== last?.reason) + 1);
  const [first] = refusals;
  if (!first || !last) return undefined;

  const durationMs = guardDurationsMs.get(last.reason);
  const until = new Date(first.at.getTime() + (durationMs ?? 0) + graceMs);
  return {
    reason: last.reason,
    refusals: refusals.length,
    since: first.at.toISOString(),
    until: durationMs === 0 || last.at > until ? null : until.toISOString(),
  };
}
