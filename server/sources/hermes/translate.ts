import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import { type Mirror, type MirrorAttempt, type MirrorTask, noRows } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { briefsOf, titleOf } from './briefs';
import { type Card, lastEvent } from './cards';
import { historyOf } from './history';
import { lineageOf } from './lineage';
import { bounces, fruitlessStreak, guardOf } from './loops';
import type { Place } from './place';
import { claimMs, type Work, workOf } from './runs';
import { failuresOf, lastFailureOf, stateOf, versionOf } from './state';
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

/** The rows that one card becomes, and what else they were made from. */
interface Part extends ReturnType<typeof historyOf> {
  parents: Card[];
  task: MirrorTask;
  work: Work[];
  dependencies: Mirror['dependencies'];
  dispatchedAt: Date | undefined;
  lastAt: Date;
}

export interface Translation extends Pick<Mirror, 'asOf' | 'facts' | 'briefs' | 'daemons'> {
  parts: Map<Card, Part>;
}

/** A card that is in the `earlier` translation, with the same parents and brief, keeps its part. */
export function translate(cards: Card[], place: Place, ids: MirrorIds, earlier?: Translation): Translation {
  const briefs = briefsOf(cards, ids);
  const parts = cards.map((card): [Card, Part] => {
    const [known, briefId] = [earlier?.parts.get(card), briefs.get(card)?.id];
    const holds =
      known?.parents.length === card.parents.length &&
      known.parents.every((parent, at) => parent === card.parents[at]) &&
      known.task.briefId === briefId;
    return [card, holds ? known : partOf(card, briefId, ids)];
  });
  const daemons = lineageOf(
    parts.flatMap(([, { work }]) => work),
    ids,
  );

  const epoch = new Date(0);
  const seenAt = parts.reduce((seen, [, part]) => latest(seen, part.dispatchedAt), epoch);
  const profiles = place.profiles ?? daemons.flatMap(({ queues }) => queues);
  const queues = [...new Set([...profiles, 'default'])];
  return {
    asOf: parts.reduce((last, [, part]) => latest(last, part.lastAt), epoch),
    facts: {
      slug: place.slug,
      dispatcher: { tickMs, seenAt: seenAt > epoch ? seenAt.toISOString() : null, queues },
    },
    briefs: [...new Set(briefs.values())],
    daemons,
    parts: new Map(parts),
  };
}

/** A translation as a mirror, less the parts that it shares with `other`. */
export function toRows({ parts: all, ...rest }: Translation, other?: Translation): Omit<Mirror, 'warnings'> {
  const parts = [...all].flatMap(([card, part]) => (other?.parts.get(card) === part ? [] : part));

  // A brief's trace runs across its tasks. Within one task the board's own order holds, whatever its times say.
  const events = parts
    .flatMap(({ events }) => {
      let place = 0;
      return events.map((event) => ({ event, place: (place = Math.max(place, event.at.getTime())) }));
    })
    .sort((a, b) => a.place - b.place)
    .map(({ event }) => event);

  return {
    ...noRows(),
    ...rest,
    tasks: parts.map(({ task }) => task),
    dependencies: parts.flatMap(({ dependencies }) => dependencies),
    attempts: parts.flatMap(({ work }) => work.map(({ attempt }) => attempt)),
    feedback: parts.flatMap(({ feedback }) => feedback),
    events,
  };
}

function partOf(card: Card, briefId: string | undefined, ids: MirrorIds): Part {
  const idOf = ({ createdAt, id }: Card) => ids('task', createdAt, id);
  const id = idOf(card);
  const work = workOf(card, id, ids);
  const attempts = work.map(({ attempt }) => attempt);
  const task = { id, briefId, ...taskOf(card, attempts) };
  const history = historyOf(card, task, attempts, ids);
  return {
    ...history,
    parents: card.parents,
    task,
    work,
    dependencies: card.parents.map((parent) => ({ taskId: id, dependsOnId: idOf(parent) })),
    dispatchedAt: lastEvent(card, ...dispatcherEvents)?.at,
    lastAt: history.events.reduce((last, { at }) => latest(last, at), card.createdAt),
  };
}

function taskOf(card: Card, attempts: MirrorAttempt[]): Omit<MirrorTask, 'id'> {
  const { row } = card;
  const state = stateOf(card);
  const streak = fruitlessStreak(card, attempts);
  const result = state.state === 'done' ? attempts.findLast(({ result }) => result) : undefined;
  const lastError = state.state === 'done' ? null : (streak.at(-1)?.error ?? lastFailureOf(card));
  const limit = field(lastEvent(card, 'gave_up')?.payload, 'effective_limit') ?? row.max_retries;
  const payload = { body: row.body, tenant: row.tenant, result: result ? null : row.result, ...row.others };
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
    version: versionOf(card),
    createdAt: card.createdAt,
    external: {
      guard: guardOf(card),
      bounces: bounces(state, streak),
      blockedBefore: row.block_kind === null && (parseWhole(row.block_recurrences) ?? 0) > 0,
    },
  };
}
