import { plural } from '../../model/text';
import type { RawBoard, RawRow } from './read-board';
import { parseJson, parseTime } from './values';

export interface CardEvent {
  /** Unique on the board. */
  key: string;
  kind: string;
  runId: string | null;
  payload: unknown;
  at: Date;
}

export interface CardRun extends RawRow<'task_runs'> {
  key: string;
  startedAt: Date;
  events: CardEvent[];
}

/** A Hermes task with all that the board says about it, each list oldest first. */
export interface Card {
  id: string;
  row: RawRow<'tasks'>;
  createdAt: Date;
  parents: Card[];
  runs: CardRun[];
  events: CardEvent[];
  comments: { key: string; author: string; body: string; at: Date }[];
}

/** Groups a board's rows by task. A time that cannot be parsed is replaced by that of the row before it. */
export function toCards(board: RawBoard) {
  const cards = new Map<string, Card>();
  const faults = { times: 0, strays: 0 };

  function time(value: string | null, fallback: Date): Date {
    const parsed = parseTime(value);
    if (!parsed) faults.times++;
    return parsed ?? fallback;
  }
  function cardOf(taskId: string | null): Card | undefined {
    const card = cards.get(taskId ?? '');
    if (!card) faults.strays++;
    return card;
  }

  const firstEvents = new Map(board.task_events.toReversed().map((row) => [row.task_id, row.created_at]));
  let previous = new Date(0);
  for (const row of board.tasks) {
    const { id } = row;
    previous = time(row.created_at, parseTime(firstEvents.get(id) ?? null) ?? previous);
    if (!id || cards.has(id)) faults.strays++;
    else cards.set(id, { id, row, createdAt: previous, parents: [], runs: [], events: [], comments: [] });
  }

  faults.strays += linkCards(cards, board.task_links);

  const runs = new Map<string, CardRun>();
  for (const [key, row] of keyed(board.task_runs)) {
    const card = cardOf(row.task_id);
    if (!card) continue;
    const startedAt = time(row.started_at, card.runs.at(-1)?.startedAt ?? card.createdAt);
    const run = { ...row, key, startedAt, events: [] };
    card.runs.push(run);
    runs.set(key, run);
  }

  for (const [key, row] of keyed(board.task_events)) {
    const card = cardOf(row.task_id);
    if (!card) continue;
    const at = time(row.created_at, card.events.at(-1)?.at ?? card.createdAt);
    const event = { key, kind: row.kind ?? '', runId: row.run_id, payload: parseJson(row.payload), at };
    card.events.push(event);
    runs.get(row.run_id ?? '')?.events.push(event);
  }

  for (const [key, row] of keyed(board.task_comments)) {
    const card = cardOf(row.task_id);
    if (!card) continue;
    const at = time(row.created_at, card.comments.at(-1)?.at ?? card.createdAt);
    card.comments.push({ key, author: row.author ?? 'unknown', body: row.body ?? '', at });
  }

  const warnings = [
    faults.times > 0 && `${plural(faults.times, 'time')} made no sense, so an earlier one stands in.`,
    faults.strays > 0 && `Left out ${plural(faults.strays, 'row')} belonging to no task on the board.`,
  ].filter((warning) => warning !== false);
  return { cards: [...cards.values()], warnings };
}

/** Gives every card its parents anew. Answers with the number of links that name a task which is not there. */
export function linkCards(cards: Map<string, Card>, links: RawRow<'task_links'>[]): number {
  for (const card of cards.values()) card.parents = [];
  const distinct = new Map(links.map((link) => [`${link.parent_id}\n${link.child_id}`, link]));
  let strays = 0;
  for (const { parent_id, child_id } of distinct.values()) {
    const [parent, child] = [cards.get(parent_id ?? ''), cards.get(child_id ?? '')];
    if (parent && child) child.parents.push(parent);
    else strays++;
  }
  return strays;
}

/** Rows by id. On a board with text ids, rows that later versions added have none. */
function keyed<Row extends { id: string | null; rowid: number }>(rows: Row[]): Map<string, Row> {
  const byKey = new Map<string, Row>();
  for (const row of rows) byKey.set(row.id && !byKey.has(row.id) ? row.id : `row ${row.rowid}`, row);
  return byKey;
}

export const lastEvent = ({ events }: { events: CardEvent[] }, ...kinds: string[]) =>
  events.findLast((event) => kinds.includes(event.kind));
