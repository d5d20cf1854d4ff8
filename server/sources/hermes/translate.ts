import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import { type Mirror, type MirrorAttempt, type MirrorTask, noRows } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { briefsOf, titleOf } from './briefs';
import { type Card, lastEvent } from './cards';
import type { BoardFacts, CardFacts } from './facts';
import { historyOf } from './history';
import { lineageOf } from './lineage';
import { bounces, fruitlessStreak, guardOf } from './loops';
import type { Layout } from './layout';
import { claimMs, type RunRecord, runRecordsOf } from './runs';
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

/** The rows that one card becomes. `parents` is kept to tell whether they are still valid. */
interface CardRows extends ReturnType<typeof historyOf> {
  parents: Card[];
  task: MirrorTask;
  runs: RunRecord[];
  dependencies: Mirror['dependencies'];
  dispatchedAt: Date | undefined;
  lastAt: Date;
}

export interface Translation extends Pick<Mirror, 'asOf' | 'briefs' | 'daemons'> {
  facts: BoardFacts;
  byCard: Map<Card, CardRows>;
}

/** A card that is in the `earlier` translation, with the same parents and brief, is not translated again. */
export function translate(cards: Card[], layout: Layout, ids: MirrorIds, earlier?: Translation): Translation {
  const briefs = briefsOf(cards, ids);
  const translated = cards.map((card): [Card, CardRows] => {
    const [known, briefId] = [earlier?.byCard.get(card), briefs.get(card)?.id];
    const valid =
      known?.parents.length === card.parents.length &&
      known.parents.every((parent, at) => parent === card.parents[at]) &&
      known.task.briefId === briefId;
    return [card, valid ? known : rowsOfCard(card, briefId, ids)];
  });
  const daemons = lineageOf(
    translated.flatMap(([, { runs }]) => runs),
    ids,
  );

  const epoch = new Date(0);
  const seenAt = translated.reduce((seen, [, rows]) => latest(seen, rows.dispatchedAt), epoch);
  const profiles = layout.profiles ?? daemons.flatMap(({ queues }) => queues);
  const queues = [...new Set([...profiles, 'default'])];
  return {
    asOf: translated.reduce((last, [, rows]) => latest(last, rows.lastAt), epoch),
    facts: {
      slug: layout.slug,
      dispatcher: { tickMs, seenAt: seenAt > epoch ? seenAt.toISOString() : null, queues },
    },
    briefs: [...new Set(briefs.values())],
    daemons,
    byCard: new Map(translated),
  };
}

/** A translation as a mirror, without the cards that are unchanged from `other`. */
export function toRows({ byCard, ...rest }: Translation, other?: Translation): Omit<Mirror, 'warnings'> {
  const translated = [...byCard].flatMap(([card, rows]) => (other?.byCard.get(card) === rows ? [] : rows));

  // Events of different tasks are merged by time. Those of one task keep the board's order, even if their
  // times disagree.
  const events = translated
    .flatMap(({ events }) => {
      let sortMs = 0;
      return events.map((event) => ({ event, sortMs: (sortMs = Math.max(sortMs, event.at.getTime())) }));
    })
    .sort((a, b) => a.sortMs - b.sortMs)
    .map(({ event }) => event);

  return {
    ...noRows(),
    ...rest,
    tasks: translated.map(({ task }) => task),
    dependencies: translated.flatMap(({ dependencies }) => dependencies),
    attempts: translated.flatMap(({ runs }) => runs.map(({ attempt }) => attempt)),
    feedback: translated.flatMap(({ feedback }) => feedback),
    events,
  };
}

function rowsOfCard(card: Card, briefId: string | undefined, ids: MirrorIds): CardRows {
  const idOf = ({ createdAt, id }: Card) => ids('task', createdAt, id);
  const id = idOf(card);
  const runs = runRecordsOf(card, id, ids);
  const attempts = runs.map(({ attempt }) => attempt);
  const task = { id, briefId, ...taskOf(card, attempts) };
  const history = historyOf(card, task, attempts, ids);
  return {
    ...history,
    parents: card.parents,
    task,
    runs,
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
  const external: CardFacts = {
    guard: guardOf(card),
    bounces: bounces(state, streak),
    blockedBefore: row.block_kind === null && (parseWhole(row.block_recurrences) ?? 0) > 0,
  };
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
    external,
  };
}
