import type { Page, PageRequest } from '../model/fields';
import { limits } from '../model/limits';
import { jsonBytes } from '../model/text';
import { Prisma } from './generated/client';

/** An expression that counts the rows of a FROM clause, and stops one past the limit at which a screen says "more". */
export const boundedCount = (rows: Prisma.Sql) =>
  Prisma.sql`(SELECT count(*)::int FROM (SELECT FROM ${rows} LIMIT ${limits.countedRows + 1}) counted)`;

/** Prisma's arguments for one page in the order of ids, and one row more to show whether there is a next. */
export function pageArgs({ limit, cursor }: PageRequest, order: 'oldest' | 'newest') {
  const oldest = order === 'oldest';
  return {
    where: { id: oldest ? { gt: cursor } : { lt: cursor } },
    orderBy: { id: oldest ? 'asc' : 'desc' },
    take: limit + 1,
  } as const;
}

/** The bytes that an answer's items may take, leaving a margin for its other fields. */
export const answerRoomBytes = limits.answerBytes - 8 * 1024;

/** The first rows, as many as fit in an answer, and always at least one. */
export function fitting<Row>(
  rows: Row[],
  bytesOf: (row: Row) => number,
  roomBytes: number = answerRoomBytes,
): Row[] {
  let total = 0;
  const overflow = rows.findIndex((row) => (total += bytesOf(row)) > roomBytes);
  return overflow < 0 ? rows : rows.slice(0, Math.max(overflow, 1));
}

/** A page of a list whose cursor is a position. `rows` begin at the cursor, and go on past the page if there is more. */
export function toNumberedPage<Row>(
  rows: Row[],
  { limit, cursor = 0 }: { limit: number; cursor?: number | undefined },
): Page<Row> {
  const items = fitting(rows.slice(0, limit), jsonBytes);
  return { items, nextCursor: items.length < rows.length ? String(cursor + items.length) : null };
}

export function toPage<Row extends { id: string }>(
  rows: Row[],
  limit: number,
  bytesOf: (row: Row) => number = () => 0,
  roomBytes?: number,
): Page<Row> {
  const items = fitting(rows.slice(0, limit), bytesOf, roomBytes);
  return { items, nextCursor: items.length < rows.length ? (items.at(-1)?.id ?? null) : null };
}
