import { nearest } from '../../model/nearest';
import { type Card, type CardRun, lastEvent } from './cards';
import type { Surroundings } from './surroundings';

/**
 * An assignee that is no profile is never started, whatever its task's status. So this prefix holds a task
 * where `schedule` cannot, and remembers whose it was.
 */
export const heldPrefix = 'on-hold-';

export const isInHeldLane = ({ row }: Card) => row.assignee?.startsWith(heldPrefix) ?? false;

export const assigneeOf = (card: Card) =>
  (card.row.assignee ?? '').slice(isInHeldLane(card) ? heldPrefix.length : 0).trim();

const wasSpawned = (run: CardRun) =>
  run.worker_pid !== null || lastEvent(run, 'spawned', 'spawn_failed', 'gave_up') !== undefined;

/** Somebody claimed it for themselves, such as a terminal that is no profile. */
export const isOutsideRun = (run: CardRun) => lastEvent(run, 'claimed') !== undefined && !wasSpawned(run);

const namesPerson = /human|person|people|user|operator|owner|manual/;
const namesAgent = /review|qa|bot|agent|audit|critic|test|check|verif/;

/** Where a task waits: in which queue, and if it is in review, whether for the dispatcher or for a person. */
export interface Lane {
  queue: string;
  dispatched: boolean;
}

/** Who can take the tasks of a board. */
export function lanesOf(cards: Card[], { profiles: folders, config }: Surroundings) {
  const [spawned, outside] = [new Set<string>(), new Set<string>()];
  for (const { runs } of cards)
    for (const run of runs) {
      if (run.profile && wasSpawned(run)) spawned.add(run.profile);
      else if (run.profile && isOutsideRun(run)) outside.add(run.profile);
    }
  // The earliest boards recorded neither runs nor spawns, and there any claim is the dispatcher's.
  const claimed = cards.filter((card) => card.row.status === 'running' || card.runs.length > 0);
  const everRun = spawned.size > 0 ? [...spawned] : claimed.map(assigneeOf).filter(Boolean);
  const profiles = new Set([...(folders ?? everRun), 'default']);

  const inReview = cards.some(({ row }) => row.status === 'review');
  const authors = new Set(
    inReview
      ? cards.flatMap((card) => [card.row.created_by, ...card.comments.map(({ author }) => author)])
      : [],
  );
  const awaited = new Set(inReview ? cards.flatMap(({ parents }) => parents) : []);

  /** Hermes cannot tell a person from a misspelt profile, and passes over both without a word. */
  function isForAgent(card: Card, name: string): boolean {
    if (config?.review_dispatch === false) return false;
    if (name === '' || profiles.has(name) || spawned.has(name)) return true;
    if (namesPerson.test(name) || authors.has(name) || outside.has(name)) return false;
    return namesAgent.test(name) || awaited.has(card) || nearest(name, profiles) !== undefined;
  }

  function laneOf(card: Card): Lane {
    const written = assigneeOf(card);
    const name = profiles.has(written.toLowerCase()) ? written.toLowerCase() : written;
    if (card.row.status === 'review') return { queue: name, dispatched: isForAgent(card, name) };
    const fallback = config?.default_assignee ?? '';
    const takesFallback = name === '' && card.row.status === 'ready' && profiles.has(fallback);
    return { queue: takesFallback ? fallback : name, dispatched: true };
  }

  return { profiles: [...profiles], outside: [...outside].filter((name) => !profiles.has(name)), laneOf };
}
