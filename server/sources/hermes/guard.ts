import type { TaskFacts } from '../mirror';
import type { Card } from './cards';
import { lastMove } from './state';
import { field } from './values';

const minuteMs = 60_000;
const pullRequestGuardMs = 24 * 60 * minuteMs;
/** How long each guard lasts by default. Zero marks one that never ends by itself. */
const guardDurationsMs = new Map([
  ['blocker_auth', 0],
  ['rate_limit_cooldown', 5 * minuteMs],
  ['recent_success', 60 * minuteMs],
  ['active_pr', pullRequestGuardMs],
]);
/**
 * Hermes can be configured with longer guards, so one gets this much more time before it counts as permanent.
 */
const graceMs = 30 * minuteMs;

export const pullRequestLink = /https?:\/\/github\.com\/[^/\s]+\/[^/\s]+\/pull\/\d+/i;

const accidents = new Set([
  'crashed',
  'protocol_violation',
  'timed_out',
  'stale',
  'rate_limited',
  'reclaimed',
]);

/** For a day after a comment that links to a pull request, the dispatcher does not start the task. */
export function pullRequestOf(card: Card) {
  const comment = card.comments.findLast(({ body }) => pullRequestLink.test(body));
  if (!comment) return undefined;
  const move = lastMove(card);
  const retried = move?.kind === 'promoted' && card.events[card.events.indexOf(move) - 1]?.kind === 'gave_up';
  return {
    link: pullRequestLink.exec(comment.body)?.[0] ?? '',
    until: new Date(comment.at.getTime() + pullRequestGuardMs).toISOString(),
    // The guard is meant to keep a retry from opening a second one. After any other move, a run is wanted.
    intended: retried || (accidents.has(move?.kind ?? '') && field(move?.payload, 'manual') !== 'true'),
  };
}

/** The dispatcher's present run of refusals to start a task that is ready or in review. */
export function guardOf(card: Card): TaskFacts['guard'] {
  const { row, events } = card;
  if (row.status !== 'ready' && row.status !== 'review') return undefined;
  const move = lastMove(card);
  const all = events
    .slice(move ? events.lastIndexOf(move) : 0)
    .filter(({ kind }) => kind === 'respawn_guarded')
    .map(({ payload, at }) => ({ reason: field(payload, 'reason') ?? 'no reason given', at }));
  const last = all.at(-1);
  const refusals = all.slice(all.findLastIndex(({ reason }) => reason !== last?.reason) + 1);
  const [first] = refusals;
  if (!first || !last) return undefined;

  const durationMs = guardDurationsMs.get(last.reason);
  const known = last.reason === 'active_pr' ? pullRequestOf(card)?.until : undefined;
  const until = new Date(known ?? first.at.getTime() + (durationMs ?? 0) + graceMs);
  return {
    reason: last.reason,
    refusals: refusals.length,
    since: first.at.toISOString(),
    until: durationMs === 0 || last.at > until ? null : until.toISOString(),
  };
}
