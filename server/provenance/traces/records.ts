import { reportedUsage, totalOf } from '../../engine/readers/usage';
import type { Event } from '../../model/event';
import { limits } from '../../model/limits';
import type { TraceSubject } from '../../model/step';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { sha256 } from '../../platform/secrets';
import { toSpans } from '../spans/to-span';
import { scopeOf } from './subject';

const take = limits.traceSteps + 1;

/**
 * Loads the records of a trace, oldest first. If there are too many it keeps the end, which led to the result. For a
 * trace of spans alone it keeps the beginning, where the roots are.
 */
export async function loadRecords(db: Db, subject: TraceSubject) {
  const scope = scopeOf(subject);
  // Read first, so that every task and attempt that they name is found below.
  const events = await db.$queryRaw<(Omit<Event, 'at'> & { at: Date })[]>`
    SELECT e.id::text, at, kind, actor, data, "briefId", "taskId", "daemonId" FROM event e
    WHERE e.id = ANY(ARRAY(
      SELECT id FROM (SELECT e.id FROM event e WHERE ${scope.events} OFFSET 0) own ORDER BY id DESC LIMIT ${take}))
    ORDER BY e.id DESC`;
  const spans = await db.span.findMany({
    where: scope.spans,
    orderBy: [{ startNs: subject.kind === 'spans' ? 'asc' : 'desc' }, { spanId: 'desc' }],
    take,
  });
  const attempts = await db.attempt.findMany({
    where: { task: scope.tasks },
    select: {
      id: true,
      taskId: true,
      number: true,
      outcome: true,
      startedAt: true,
      endedAt: true,
      daemonId: true,
      daemon: { select: { name: true, generation: true } },
    },
    orderBy: [{ startedAt: 'desc' }, { number: 'desc' }],
    take,
  });
  const tasks = await db.task.findMany({
    where: scope.tasks,
    select: { id: true, title: true, state: true, createdAt: true },
    orderBy: { id: 'desc' },
    take,
  });

  const kept = <Row>(rows: Row[]) => rows.slice(0, limits.traceSteps).reverse();
  return {
    subject,
    events: kept(events).map((row) => ({ ...row, at: row.at.toISOString() }) as Event),
    spans: await toSpans(db, kept(spans)),
    reported: await reportedUsage(db, idsOf(attempts)),
    attempts: kept(attempts),
    tasks: kept(tasks),
    partial: [events, spans, attempts, tasks].some((rows) => rows.length === take),
  };
}

export type Records = Awaited<ReturnType<typeof loadRecords>>;

/** A fingerprint that changes whenever the trace's records do, and costs far less to read. */
export async function versionOf(db: Db, subject: TraceSubject): Promise<string> {
  const scope = scopeOf(subject);
  const [events] = await db.$queryRaw<[{ count: number; last: string | null; spent: string | null }]>`
    SELECT count(*)::int, max(id)::text AS last, ${totalOf(Prisma.sql`${subject.id}`)}::text AS spent
    FROM (SELECT e.id FROM event e WHERE ${scope.events} OFFSET 0) own`;
  return [
    events.count,
    events.last,
    sha256(events.spent ?? '').slice(0, 8),
    await db.span.count({ where: scope.spans }),
    subject.asOf,
  ].join();
}
