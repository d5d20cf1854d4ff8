import type { AttemptSummary } from '../../model/attempt';
import { unlessMirrored } from '../../model/spend';
import { clip } from '../../model/text';
import type { Db } from '../../platform/database';
import type { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { originOf } from './origin';
import { usageOfAttempts } from './usage';

/** Newest first. An error is clipped here, and whole in the attempt itself. */
export async function loadAttempts(
  db: Db,
  where: Prisma.AttemptWhereInput,
  take: number,
): Promise<AttemptSummary[]> {
  const rows = await db.attempt.findMany({
    where,
    take,
    orderBy: { number: 'desc' },
    omit: { result: true, given: true },
    include: { daemon: { select: { name: true, generation: true } }, task: { select: { sourceId: true } } },
  });
  const usageOf = await usageOfAttempts(db, idsOf(rows));
  return rows.map((row) => ({
    id: row.id,
    taskId: row.taskId,
    number: row.number,
    daemonId: row.daemonId,
    daemon: row.daemon,
    outcome: row.outcome,
    error: row.error && clip(row.error),
    startedAt: row.startedAt.toISOString(),
    endedAt: row.endedAt?.toISOString() ?? null,
    leaseExpiresAt: row.leaseExpiresAt.toISOString(),
    progressAt: row.progressAt?.toISOString() ?? null,
    progressNote: row.progressNote,
    logBytes: Number(row.logBytes),
    usage: unlessMirrored(usageOf(row.id), row.task.sourceId),
    origin: originOf({ ...row, ...row.task }),
  }));
}
