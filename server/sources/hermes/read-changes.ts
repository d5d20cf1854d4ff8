import { setImmediate } from 'node:timers/promises';
import { sha256 } from '../../platform/secrets';
import { groupBy } from '../../platform/group';
import { type Card, linkCards, toCards } from './cards';
import { openBoard, readBoard, readTable } from './read-board';
import { selectText, type Sqlite, sqlText, withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';

/**
 * A board as it was last read. Each reading makes a new object, so one that fails half-way leaves the last
 * intact.
 */
export interface Board {
  stamp: string;
  survey: Survey;
  /** A card that has not changed stays the same object. */
  cards: Map<string, Card>;
  /** The tasks still to be compared in this round, and whether the board has changed since it began. */
  round: { left: string[]; again: boolean };
}

type Survey = ReturnType<typeof survey>;

/** How long to wait for a board that is locked. */
const lockWaitMs = 500;
const batchTasks = 100;
/** How many rows one reading compares, beyond those that it knows to have changed. */
const roundRows = 2000;

const appendedTables = ['task_events', 'task_runs', 'task_comments'] as const;
/** The short columns of a task that change without an event. */
const stateColumns = [
  'status',
  'assignee',
  'title',
  'priority',
  'claim_expires',
  'last_heartbeat_at',
  'worker_pid',
];

/**
 * Brings a board up to date, and reads nothing if its files have not changed.
 *
 * Hermes keeps no update times, so a survey finds the tasks that have new rows or a new state, and only those
 * are read. Other changes, such as the deletion of old events, are found by a round: after each change, all
 * tasks are compared with the board, a few at each call.
 */
export async function readChanges(path: string, known?: Board): Promise<Board> {
  const { stamp, inode } = inspectSqlite(path);
  const changed = stamp !== known?.stamp;
  if (!changed && known.round.left.length === 0) return known;

  const now = changed
    ? await withSqlite(path, (db) => survey(db, inode, known?.survey), lockWaitMs)
    : known.survey;
  const all = [...now.states.keys()];
  const before = known && continues(now, known.survey) ? known : undefined;
  const touched = all.filter(
    (id) => changed && (now.states.get(id) !== before?.survey.states.get(id) || now.grown.has(id)),
  );
  const { due, round } = before
    ? nextInRound(before, all, changed)
    : { due: [], round: { left: [], again: false } };

  const fresh = new Map<string, Card>();
  for (const wanted = [...new Set([...touched, ...due])]; wanted.length > 0; await setImmediate())
    for (const card of await readCards(path, wanted.splice(0, batchTasks), lockWaitMs))
      if (digests.get(card) !== digests.get(before?.cards.get(card.id) ?? {})) fresh.set(card.id, card);
  if (!changed && fresh.size === 0) return { ...known, round };

  const cards = new Map<string, Card>();
  for (const id of all) {
    const card = fresh.get(id) ?? before?.cards.get(id);
    if (card) cards.set(id, card);
  }
  linkCards(cards, now.links);
  return { stamp, survey: now, cards, round };
}

/** A hash of the rows that each card was made from, to tell whether a card that is read again has changed. */
const digests = new WeakMap<object, string>();

/** Some tasks as they are now, without their parents. */
async function readCards(path: string, ids: string[], lockWaitMs?: number): Promise<Card[]> {
  const board = await withSqlite(path, (db) => readBoard(db, ids), lockWaitMs);
  const rowsOf = groupBy<{ task_id: string | null }, string | null>(
    appendedTables.flatMap<{ task_id: string | null }>((table) => board[table]),
    (row) => row.task_id,
  );
  const { cards } = toCards(board);
  for (const card of cards) digests.set(card, sha256(JSON.stringify([card.row, rowsOf.get(card.id)])));
  return cards;
}

/** One task as it is now, with its parents. */
export async function readCardWithParents(path: string, id: string): Promise<Card | undefined> {
  const where = `WHERE child_id = ${sqlText(id)}`;
  const links = await withSqlite(path, (db) => readTable(db, openBoard(db), 'task_links', where));
  const read = await readCards(path, [id, ...links.flatMap(({ parent_id }) => parent_id ?? [])]);
  const cards = new Map(read.map((card) => [card.id, card]));
  linkCards(cards, links);
  return cards.get(id);
}

function survey(db: Sqlite, inode: number, earlier?: { lastRowIds: number[] }) {
  const schema = openBoard(db);
  const tables = appendedTables.filter((table) => schema[table].length > 0);
  const columns = ['id', ...stateColumns.filter((name) => schema.tasks.includes(name))];
  const tasks = selectText(db, columns, 'tasks NOT INDEXED');
  const grown = tables.flatMap((table, at) =>
    earlier
      ? selectText(db, ['task_id'], `${table} WHERE rowid > ${earlier.lastRowIds[at] ?? 0}`).flat()
      : [],
  );
  return {
    identity: JSON.stringify([inode, schema]),
    lastRowIds: tables.map((table) =>
      Number(selectText(db, ['last'], `(SELECT max(rowid) AS last FROM ${table})`)[0]?.[0]),
    ),
    states: new Map(tasks.map((values) => [values[0] ?? '', JSON.stringify(values)])),
    links: readTable(db, schema, 'task_links'),
    grown: new Set(grown),
  };
}

/** False for a board that was replaced, migrated or restored, of which nothing can be taken as known. */
const continues = (now: Survey, earlier: Survey) =>
  now.identity === earlier.identity &&
  // Row ids going back mean a restored board, unless a task was deleted, whose rows may have been the newest.
  (now.lastRowIds.every((end, at) => end >= (earlier.lastRowIds[at] ?? 0)) ||
    [...earlier.states.keys()].some((id) => !now.states.has(id)));

function nextInRound({ round, cards }: Board, all: string[], changed: boolean) {
  const underWay = round.left.length > 0;
  const left = underWay ? round.left : all;
  const again = underWay && (round.again || changed);

  let [count, rows] = [0, 0];
  for (; count < left.length && rows < roundRows; count++) {
    const { events = [], runs = [], comments = [] } = cards.get(left[count] ?? '') ?? {};
    rows += 1 + events.length + runs.length + comments.length;
  }
  const over = count === left.length;
  return {
    due: left.slice(0, count),
    round: over && again ? { left: all, again: false } : { left: left.slice(count), again },
  };
}
