import { isDeepStrictEqual } from 'node:util';
import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import { type Mirror, type MirrorAttempt, type MirrorTask, noRows } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { briefsOf, titleOf } from './briefs';
import { cardFactsOf } from './card-facts';
import { type Card, lastEvent } from './cards';
import { chainsAmong } from './chains';
import { defaultConfig } from './config';
import type { Damage } from './damage';
import type { BoardFacts } from './facts';
import { historyOf } from './history';
import { type Lane, lanesOf } from './lanes';
import { lineageOf } from './lineage';
import { withLogFault } from './log-fault';
import { fruitlessStreak, restarterOf, reviewLoopOf } from './loops';
import { paceOf } from './pace';
import { claimMs, type RunRecord, runRecordsOf } from './runs';
import { failuresOf, lastFailureOf, stateOf, versionOf } from './state';
import type { Surroundings } from './surroundings';
import { field, latest, parseWhole } from './values';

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
  'reclaim_deferred',
  'reconciled',
  'gave_up',
];

/** What is known of a board besides its cards. */
export interface BoardContext {
  surroundings: Surroundings;
  damage?: Damage;
  logFaultOf?: (card: Card) => string | undefined;
}

/** What the rows of a card depend on besides the card and its parents. */
interface CardContext extends Lane {
  briefId: string | undefined;
  failureLimit: number;
}

/** The rows that one card becomes. `parents` and `context` are kept to tell whether they are still valid. */
interface CardRows extends ReturnType<typeof historyOf> {
  parents: Card[];
  context: CardContext;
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

/** A card that is in the `earlier` translation, with the same parents and context, is not translated again. */
export function translate(
  cards: Card[],
  board: BoardContext,
  ids: MirrorIds,
  earlier?: Translation,
): Translation {
  const { surroundings, damage } = board;
  const config = surroundings.config ?? defaultConfig;
  const lanes = lanesOf(cards, surroundings);
  const briefs = briefsOf(cards, ids);
  const translated = cards.map((card): [Card, CardRows] => {
    const known = earlier?.byCard.get(card);
    const context = {
      ...lanes.laneOf(card),
      briefId: briefs.get(card)?.id,
      failureLimit: config.failure_limit,
    };
    const valid =
      known?.parents.length === card.parents.length &&
      known.parents.every((parent, at) => parent === card.parents[at]) &&
      isDeepStrictEqual(known.context, context);
    return [card, valid ? known : rowsOfCard(card, context, board.logFaultOf?.(card), ids)];
  });
  const daemons = lineageOf(
    translated.flatMap(([, { runs }]) => runs),
    ids,
  );

  const epoch = new Date(0);
  const seenAt = translated.reduce((seen, [, rows]) => latest(seen, rows.dispatchedAt), epoch);
  return {
    asOf: translated.reduce((last, [, rows]) => latest(last, rows.lastAt), epoch),
    facts: {
      ...surroundings,
      ...paceOf(
        translated.map(([, rows]) => rows),
        lanes.outside,
      ),
      damage,
      chains: chainsAmong(cards),
      dispatcher: {
        tickMs: 1000 * config.dispatch_interval_seconds,
        seenAt: seenAt > epoch ? seenAt.toISOString() : null,
        queues: lanes.profiles,
        selfServed: lanes.outside,
        queuesAreKnown: surroundings.profiles !== undefined,
      },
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

function rowsOfCard(
  card: Card,
  context: CardContext,
  logFault: string | undefined,
  ids: MirrorIds,
): CardRows {
  const idOf = ({ createdAt, id }: Card) => ids('task', createdAt, id);
  const id = idOf(card);
  const runs = runRecordsOf(card, id, ids);
  const attempts = runs.map(({ attempt }) => attempt);
  const task = { id, briefId: context.briefId, ...taskOf(card, context, logFault, runs) };
  const history = historyOf(card, task, attempts, ids);
  return {
    ...history,
    parents: card.parents,
    context,
    task,
    runs,
    dependencies: card.parents.map((parent) => ({ taskId: id, dependsOnId: idOf(parent) })),
    dispatchedAt: lastEvent(card, ...dispatcherEvents)?.at,
    lastAt: history.events.reduce((last, { at }) => latest(last, at), card.createdAt),
  };
}

function lastErrorOf(card: Card, streak: MirrorAttempt[], logFault: string | undefined): string | null {
  const inReview = streak.length > 0 && restarterOf(card) === 'review';
  const error = (inReview ? reviewLoopOf(card) : streak.at(-1)?.error) ?? lastFailureOf(card);
  return error && withLogFault(error, logFault);
}

function taskOf(
  card: Card,
  context: CardContext,
  logFault: string | undefined,
  runs: RunRecord[],
): Omit<MirrorTask, 'id'> {
  const { row } = card;
  const attempts = runs.map(({ attempt }) => attempt);
  const state = stateOf(card, context, logFault);
  const streak = fruitlessStreak(card, runs);
  const result = state.state === 'done' ? attempts.findLast(({ result }) => result) : undefined;
  const lastError = state.state === 'done' ? null : lastErrorOf(card, streak, logFault);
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
    queue: clip(context.queue, limits.nameLength),
    payload: given.length > 0 ? Object.fromEntries(given) : null,
    priority: parseWhole(row.priority) ?? 0,
    failureLimit: parseWhole(limit) ?? context.failureLimit,
    leaseMs: claimMs,
    consecutiveFailures: failuresOf(card),
    attemptCount: attempts.length,
    fruitlessAttempts: streak.length,
    lastError: lastError && clip(lastError),
    resultAttemptId: result?.id,
    version: versionOf(card),
    createdAt: card.createdAt,
    external: cardFactsOf(card, state, streak),
  };
}
