import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import { type Mirror, type MirrorAttempt, type MirrorTask, noRows } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { briefsOf, titleOf } from './briefs';
import { type Card, lastEvent } from './cards';
import { historyOf } from './history';
import { lineageOf } from './lineage';
import { bounces, fruitlessStreak, guardOf } from './loops';
import { claimMs, workOf } from './runs';
import { failuresOf, lastFailureOf, stateOf } from './state';
import { field, latest, parseWhole } from './values';

const tickMs = 60_000;
const defaultFailureLimit = 2;

/** The dispatcher leaves no record of a tick. These events, which only it writes, are the only trace. */
const dispatcherEvents = [
  'spawned',
  'spawn_failed',
  'claim_extended',
  'respawn_guarded',
  'crashed',
  'protocol_violation',
  'timed_out',
  'rate_limited',
  'stale',
  'gave_up',
];

/** Where a board stands. A file on its own says neither. */
export interface Place {
  slug?: string;
  profiles?: string[];
}

export function translate(cards: Card[], place: Place, ids: MirrorIds): Omit<Mirror, 'warnings'> {
  const taskIdOf = (card: Card) => ids('task', card.createdAt, card.id);
  const briefs = briefsOf(cards, ids);
  const work = cards.map((card) => workOf(card, taskIdOf(card), ids));
  const daemons = lineageOf(work.flat(), ids);

  const parts = cards.map((card, index) => {
    const attempts = work[index]?.map(({ attempt }) => attempt) ?? [];
    const task = { id: taskIdOf(card), briefId: briefs.get(card)?.id, ...taskOf(card, attempts) };
    const dependencies = card.parents.map((parent) => ({ taskId: task.id, dependsOnId: taskIdOf(parent) }));
    return { task, attempts, dependencies, ...historyOf(card, task, attempts, ids) };
  });

  // A brief's trace runs across its tasks. Within one task the board's own order holds, whatever its times say.
  const events = parts
    .flatMap(({ events }) => {
      let place = 0;
      return events.map((event) => ({ event, place: (place = Math.max(place, event.at.getTime())) }));
    })
    .sort((a, b) => a.place - b.place)
    .map(({ event }) => event);

  const epoch = new Date(0);
  const seenAt = cards.reduce((seen, card) => latest(seen, lastEvent(card, ...dispatcherEvents)?.at), epoch);
  const profiles = place.profiles ?? daemons.flatMap(({ queues }) => queues);
  const queues = [...new Set([...profiles, 'default'])];
  return {
    ...noRows(),
    asOf: cards.reduce((last, card) => latest(last, card.createdAt), events.at(-1)?.at ?? epoch),
    facts: {
      slug: place.slug,
      dispatcher: { tickMs, seenAt: seenAt > epoch ? seenAt.toISOString() : null, queues },
    },
    briefs: [...new Set(briefs.values())],
    tasks: parts.map(({ task }) => task),
    dependencies: parts.flatMap(({ dependencies }) => dependencies),
    attempts: parts.flatMap(({ attempts }) => attempts),
    feedback: parts.flatMap(({ feedback }) => feedback),
    daemons,
    events,
  };
}

function taskOf(card: Card, attempts: MirrorAttempt[]): Omit<MirrorTask, 'id'> {
  const { row } = card;
  const state = stateOf(card);
  const streak = fruitlessStreak(card, attempts);
  const result = state.state === 'done' ? attempts.findLast(({ result }) => result) : undefined;
  const lastError = state.state === 'done' ? null : (streak.at(-1)?.error ?? lastFailureOf(card));
  const limit = field(lastEvent(card, 'gave_up')?.payload, 'effective_limit') ?? row.max_retries;
  const payload = { body: row.body, tenant: row.tenant, result: result ? null : row.result };
  const given = Object.entries(payload).flatMap(([key, text]) =>
    text ? [[key, clip(text, limits.proseLength)] as const] : [],
  );
  return {
    ...state,
    externalId: card.id,
    externalStatus: row.status,
    title: titleOf(card),
    queue: clip(row.assignee?.trim() ?? '', limits.nameLength),
    payload: given.length > 0 ? Object.fromEntries(given) : null,
    priority: parseWhole(row.priority) ?? 0,
    failureLimit: parseWhole(limit) ?? defaultFailureLimit,
    leaseMs: claimMs,
    consecutiveFailures: failuresOf(card),
    attemptCount: attempts.length,
    fruitlessAttempts: streak.length,
    lastError: lastError && clip(lastError),
    resultAttemptId: result?.id,
    createdAt: card.createdAt,
    external: { guard: guardOf(card), bounces: state.state === 'blocked' && bounces(streak) },
  };
}
