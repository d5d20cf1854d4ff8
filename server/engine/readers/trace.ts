import type { Event } from '../../model/event';
import type { Page, PageRequest } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { toPage } from '../../platform/paging';
import { usageOfCalls } from './usage';

/** A condition on `event e`: the task's own events, its brief's revisions, and the signals sent to it. */
export const inTraceOf = ({ id, briefId }: { id: string; briefId: string | null }) => Prisma.sql`(
  e."taskId" = ${id}
  OR (e."briefId" = ${briefId} AND e."taskId" IS NULL)
  OR e."signalId" = ANY(ARRAY(SELECT id FROM signal WHERE "toTaskId" = ${id})))`;

/** Adds a model call's excerpts to its event. They are stored apart because retention deletes them and keeps events. */
const withExcerpts = Prisma.sql`CASE WHEN e.kind = 'model.called' THEN e.data || coalesce((
  SELECT jsonb_build_object('request', request, 'response', response) FROM model_excerpt
  WHERE "traceId" = left(e.data->>'spanId', 32) AND "spanId" = right(e.data->>'spanId', 16)
), '{}') ELSE e.data END`;

/** The events that meet a condition on `event e`, oldest first. */
export async function pageOfEvents(
  db: Db,
  where: Prisma.Sql,
  { limit, cursor = '0' }: PageRequest,
): Promise<Page<Event>> {
  // Without the fence of OFFSET 0, the planner walks the whole log in id order, hoping to fill the page early.
  const rows = await db.$queryRaw<(Omit<Event, 'at'> & { at: Date })[]>`
    SELECT e.id::text, at, kind, actor, ${withExcerpts} AS data, "briefId", "taskId", "daemonId" FROM event e
    WHERE e.id = ANY(ARRAY(
      SELECT id FROM (SELECT e.id FROM event e WHERE ${where} AND e.id > ${cursor}::bigint OFFSET 0) own
      ORDER BY id LIMIT ${limit + 1}))
    ORDER BY e.id`;
  const events = rows.map((row) => ({ ...row, at: row.at.toISOString() }) as Event);
  const calls = events.flatMap((event) => (event.kind === 'model.called' ? event.data : []));
  const usage = await usageOfCalls(
    db,
    calls.map(({ spanId }) => spanId),
  );
  for (const call of calls) call.usage = usage.get(call.spanId) ?? null;
  return toPage(events, limit, jsonBytes);
}
