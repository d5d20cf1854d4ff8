import { clip } from '../../model/text';
import type { MirrorAttempt, MirrorTask } from '../mirror';
import { type Card, lastEvent } from './cards';
import { wasMadeBy } from './chains';
import type { CardFacts } from './facts';
import { guardOf, pullRequestOf } from './guard';
import { assigneeOf, isInHeldLane } from './lanes';
import { bounces, restarterOf, unblockedEveryMs } from './loops';
import { hasOpenParents, isFinished } from './state';
import { field } from './values';
import { workerOf } from './worker';

export function cardFactsOf(
  card: Card,
  state: Pick<MirrorTask, 'state' | 'blockReason'>,
  streak: MirrorAttempt[],
): CardFacts {
  if (isFinished(card)) return {};
  const { row } = card;
  const everyMs = unblockedEveryMs(card, streak);
  const restarter = everyMs ? 'unblock' : restarterOf(card);
  const vainWait = streak.length > 0 && restarter === 'dependency' && lastEvent(card, 'dependency_wait');
  return {
    guard: state.state === 'ready' ? guardOf(card) : undefined,
    bounces: bounces(state, streak),
    unassigned: assigneeOf(card) === '',
    inHeldLane: isInHeldLane(card),
    oldLock: row.status === 'running' ? undefined : (row.claim_lock ?? undefined),
    hasOpenParents: hasOpenParents(card),
    createdAt: card.createdAt.getTime(),
    madeByParent: card.parents.some((parent) => wasMadeBy(parent, card)),
    waitsInVain: vainWait ? clip(field(vainWait.payload, 'reason') ?? 'No reason was given') : undefined,
    retrying: streak.length > 0 && (row.status !== 'blocked' || bounces(state, streak)),
    restarter: streak.length > 0 ? restarter : undefined,
    unblockedEveryMs: everyMs,
    pullRequest: pullRequestOf(card),
    worker: workerOf(card),
  };
}
