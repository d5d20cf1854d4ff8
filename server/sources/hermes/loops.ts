import type { MirrorAttempt, MirrorTask } from '../mirror';
import { type Card, type CardRun, lastEvent } from './cards';
import { heldPrefix } from './lanes';
import type { RunRecord } from './runs';
import { finishedAt, holdMark, isFinished } from './state';
import { field } from './values';

/** Review rounds are progress until the reviewer has asked for the same thing this often, or there are very many. */
const sameCorrections = 4;
const maxHandOffs = 20;
/** One or two reclaims are a person's doing. More are a script's, and each resets the failure count. */
const scriptedReclaims = 3;

const isHandOff = ({ outcome }: CardRun) => outcome === 'review_requested' || outcome === 'changes_requested';

/** What goes round between an author and a reviewer, if anything does. */
export function reviewLoopOf({ runs }: Card): string | undefined {
  const handOffs = runs
    .slice(runs.findLastIndex(({ outcome }) => outcome === 'completed') + 1)
    .filter(isHandOff);
  const corrections = handOffs.filter(({ outcome }) => outcome === 'changes_requested');
  // A reviewer that only ever asks for another review makes no correction at all.
  const rounds = (corrections.length > 0 ? corrections : handOffs).slice(-sameCorrections);
  const texts = new Set(rounds.map(({ summary }) => summary?.trim() ?? ''));
  const repeats = rounds.length === sameCorrections && texts.size === 1;
  if (!repeats && handOffs.length < maxHandOffs) return undefined;
  return `The review does not end: ${rounds.at(-1)?.summary ?? 'no reason is given'}`;
}

/** Whether the run moved its task on, although it gave no result. */
function madeProgress(card: Card, run: CardRun, next: CardRun | undefined, reviewLoops: boolean): boolean {
  if (isHandOff(run)) return !reviewLoops;
  const wait = lastEvent(run, 'dependency_wait');
  if (wait) {
    const wasOpen = (parent: Card) =>
      parent.createdAt <= wait.at && (!isFinished(parent) || finishedAt(parent) > wait.at);
    return card.parents.some(wasOpen);
  }
  const asked = lastEvent(run, 'blocked', 'block_loop_detected');
  if (!asked || !next) return false;
  const firstSaid = (body: string) => card.comments.find((comment) => comment.body === body);
  return card.comments.some(
    (comment) =>
      comment.at >= asked.at &&
      comment.at <= next.startedAt &&
      comment.author !== run.profile &&
      !/^(BLOCKED:|Specified —)/.test(comment.body) &&
      firstSaid(comment.body) === comment,
  );
}

const isOurHold = ({ summary }: CardRun) => summary?.startsWith(holdMark) ?? false;

/** The attempts in a row that have got the task nowhere. A looping task's own row looks healthy. */
export function fruitlessStreak(card: Card, records: RunRecord[]): MirrorAttempt[] {
  const reviewLoops = reviewLoopOf(card) !== undefined;
  const heldAt = card.events.findLast(
    ({ kind, payload }) => kind === 'assigned' && field(payload, 'assignee')?.startsWith(heldPrefix),
  )?.at;
  const fresh = card.runs.findLastIndex(
    (run, at) =>
      records[at]?.attempt.outcome === 'completed' ||
      isOurHold(run) ||
      (heldAt !== undefined && run.startedAt <= heldAt) ||
      madeProgress(card, run, card.runs[at + 1], reviewLoops),
  );
  const ended = records
    .slice(fresh + 1)
    .map(({ attempt }) => attempt)
    .filter(({ outcome }) => outcome);
  const unrevoked = ended.filter(({ outcome }) => outcome !== 'revoked');
  const streak = ended.length - unrevoked.length >= scriptedReclaims ? ended : unrevoked;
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

/** A person who tries again does so a few times. More often and within the hour, it is a script. */
const scriptedUnblocks = { count: 4, withinMs: 3_600_000 };

/** How often a script unblocks the task, if one does. */
export function unblockedEveryMs({ events }: Card, [first]: MirrorAttempt[]): number | undefined {
  const times = events
    .filter(({ kind, at }) => kind === 'unblocked' && first && at > first.startedAt)
    .slice(-scriptedUnblocks.count)
    .map(({ at }) => at.getTime());
  if (times.length < scriptedUnblocks.count) return undefined;
  const longestMs = Math.max(...times.slice(1).map((at, index) => at - (times[index] ?? at)));
  return longestMs <= scriptedUnblocks.withinMs ? longestMs : undefined;
}

export type Restarter = 'dependency' | 'triage' | 'review' | 'reclaim' | 'rate limit' | 'unblock';

/** What starts the task again after its last ended run, where that is not a plain retry. */
export function restarterOf({ runs }: Card): Restarter | undefined {
  const run = runs.findLast(({ outcome }) => outcome);
  if (!run) return undefined;
  if (isHandOff(run)) return 'review';
  if (run.outcome === 'rate_limited') return 'rate limit';
  if (lastEvent(run, 'dependency_wait')) return 'dependency';
  if (lastEvent(run, 'block_loop_detected')) return 'triage';
  return field(lastEvent(run, 'reclaimed')?.payload, 'manual') === 'true' ? 'reclaim' : undefined;
}
