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

  // Stepping in earns one fresh start. An unblock names no actor, so a second may be part of the loop.
  const [rescue, ...others] = card.events.filter(({ kind, at }) => kind === 'unblocked' && at >= first);
  return rescue && others.length === 0 && rescue.at >= last ? [] : streak;
}

/** The ends of a run that park its task. */
const parkings = new Set(['blocked', 'review_requested', 'scheduled']);

/** Whether its last run parked it, and it has twice been set going again after ending so. Our own hold ends a loop. */
export function bounces({ blockReason }: Pick<MirrorTask, 'blockReason'>, streak: MirrorAttempt[]): boolean {
  const last = streak.at(-1)?.externalStatus ?? '';
  if (!blockReason || blockReason.startsWith(holdMark) || !parkings.has(last)) return false;
  return streak.slice(-5).filter(({ externalStatus }) => externalStatus === last).length > 2;
}

const minuteMs = 60_000;
/** How long each guard lasts when it passes by itself. */
const guardLives = new Map([
  ['blocker_auth', 0],
  ['rate_limit_cooldown', 5 * minuteMs],
  ['recent_success', 60 * minuteMs],
  ['active_pr', 24 * 60 * minuteMs],
]);
/** Their lengths can be configured, so one that passes gets this long again before it counts as lasting. */
const patienceMs = 30 * minuteMs;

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

  const lifeMs = guardLives.get(last.reason);
  const until = new Date(first.at.getTime() + (lifeMs ?? 0) + patienceMs);
  return {
    reason: last.reason,
    refusals: refusals.length,
    since: first.at.toISOString(),
    until: lifeMs === 0 || last.at > until ? null : until.toISOString(),
  };
}
