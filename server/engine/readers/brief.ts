import type { Brief, BriefSummary } from '../../model/brief';
import { notFound } from '../../model/errors';
import { limits } from '../../model/limits';
import { TaskState } from '../../model/task';
import { jsonBytes } from '../../model/text';
import type { Db } from '../../platform/database';
import type { Brief as Row } from '../../platform/generated/client';
import { groupBy, idsOf } from '../../platform/group';
import { answerRoomBytes } from '../../platform/paging';
import type { Tx } from '../../platform/transaction';
import { originOf } from './origin';
import { pageOfTasks } from './task';
import { usageOfBrief } from './usage';

export async function summariseBriefs(db: Db, rows: Row[]): Promise<BriefSummary[]> {
  const groups = await db.task.groupBy({
    by: ['briefId', 'state'],
    where: { briefId: { in: idsOf(rows) } },
    _count: true,
  });
  const counts = groupBy(groups, (group) => group.briefId);
  const countOf = (row: Row, state: TaskState) =>
    counts.get(row.id)?.find((group) => group.state === state)?._count ?? 0;
  // A separate query, because only this count has to read the tasks' rows.
  const withCancelled = idsOf(rows.filter((row) => countOf(row, 'cancelled') > 0));
  const failed =
    withCancelled.length === 0
      ? []
      : await db.task.groupBy({
          by: ['briefId'],
          where: { briefId: { in: withCancelled }, state: 'cancelled', failedForGood: true },
          _count: true,
        });

  return rows.map((row) => ({
    id: row.id,
    revision: row.revision,
    title: row.title,
    scheduleId: row.scheduleId,
    taskCounts: Object.fromEntries(
      TaskState.options.map((state) => [state, countOf(row, state)]),
    ) as BriefSummary['taskCounts'],
    failedCount: failed.find(({ briefId }) => briefId === row.id)?._count ?? 0,
    maxCostUsd: row.maxCostUsd,
    maxTokens: row.maxTokens,
    createdAt: row.createdAt.toISOString(),
    origin: originOf(row),
  }));
}

export async function loadBrief({ db, settings }: Pick<Tx, 'db' | 'settings'>, id: string): Promise<Brief> {
  const row = await db.brief.findUnique({ where: { id } });
  const [summary] = row ? await summariseBriefs(db, [row]) : [];
  if (!row || !summary) throw notFound('brief', id);

  const { body } = await db.briefRevision.findUniqueOrThrow({
    where: { briefId_number: { briefId: id, number: summary.revision } },
  });
  const { items } = await pageOfTasks(
    { db, settings },
    { briefId: id, limit: limits.batchItems, order: 'oldest' },
    answerRoomBytes - jsonBytes(body),
  );
  return { ...summary, body, usage: await usageOfBrief(db, row), tasks: items };
}
