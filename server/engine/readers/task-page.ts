import { invalid } from '../../model/errors';
import type { Page } from '../../model/fields';
import { selectorsIn } from '../../model/labels';
import type { TaskFilter } from '../../model/task';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { boundedCount, toPage } from '../../platform/paging';

const { sql, raw } = Prisma;

export interface Placed {
  id: string;
  stateSince: Date;
}

/**
 * The order of a list of `task t`, and its cursor. It is the order of creation, unless the list is of a time range or
 * `byTime` is set. Then it is that of `stateSince`, so that the range and the order come from one index.
 */
export function taskPage(
  filter: TaskFilter,
  order: 'oldest' | 'newest',
  cursor: string | undefined,
  byTime = Boolean(filter.since ?? filter.until),
) {
  const [beyond, direction] = order === 'oldest' ? [raw('>'), raw('ASC')] : [raw('<'), raw('DESC')];
  const pastId = (id: string) => sql`t.id ${beyond} ${id}`;
  const past = ({ id, stateSince }: Placed) =>
    byTime ? sql`(t."stateSince", t.id) ${beyond} (${stateSince}::timestamptz, ${id})` : pastId(id);

  return {
    order: byTime ? sql`t."stateSince" ${direction}, t.id ${direction}` : sql`t.id ${direction}`,
    past,
    pastCursor: cursor
      ? byTime
        ? past(placeOf(cursor))
        : pastId(cursor)
      : !byTime && fromFirstLabelled(filter, order),
    cut: <Row extends Placed>(
      rows: Row[],
      limit: number,
      bytesOf?: (row: Row) => number,
      roomBytes?: number,
    ): Page<Row> => {
      const { items, nextCursor } = toPage(rows, limit, bytesOf, roomBytes);
      // The cursor holds the time, since its task may have moved on before the next page is asked for.
      const time = byTime ? `${items.at(-1)?.stateSince.getTime()}.` : '';
      return { items, nextCursor: nextCursor && time + nextCursor };
    },
  };
}

/**
 * Labels come in runs, and the planner takes them to be spread evenly. So it may join a common one with all tasks from
 * the first on, unless it is told where the run begins. Beside another index that would only mislead it.
 */
function fromFirstLabelled({ label, ...others }: TaskFilter, order: 'oldest' | 'newest') {
  if (hasOwnIndex(others)) return undefined;
  const [from, first] = order === 'oldest' ? [raw('>='), raw('min')] : [raw('<='), raw('max')];
  return allOf(
    ...selectorsIn(label).map(
      (selector) =>
        sql`t.id ${from} (SELECT ${first}("taskId") FROM task_label WHERE selector = ${selector})`,
    ),
  );
}

/** Whether one of its fields has an index that gives the tasks in the order of their creation. */
export const hasOwnIndex = ({ queue, daemon, host, version, label }: TaskFilter) =>
  Boolean(queue ?? daemon ?? host ?? version ?? label);

/**
 * An expression for how many `task t` meet a condition that includes this filter, up to a limit. Where an index has
 * them in order they are read so, since otherwise the planner scans the table in the hope of soon having enough.
 */
export function countedTasks(filter: TaskFilter, where: Prisma.Sql) {
  const { order, pastCursor } = taskPage(filter, 'newest', undefined);
  const isOrdered = hasOwnIndex(filter) || (filter.state ?? filter.since ?? filter.until);
  // A count may read to the end of a label's run, and should stop there.
  const toLastLabelled = fromFirstLabelled(filter, 'oldest');
  return boundedCount(
    sql`task t WHERE ${allOf(where, pastCursor, toLastLabelled)} ${isOrdered ? sql`ORDER BY ${order}` : Prisma.empty}`,
  );
}

function placeOf(cursor: string): Placed {
  const [, time, id] = /^(\d{1,14})\.(.+)$/.exec(cursor) ?? [];
  if (!id) throw invalid('cursor', 'Not a cursor of this list');
  return { id, stateSince: new Date(Number(time)) };
}
