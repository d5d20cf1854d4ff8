import * as z from 'zod';
import { explainObstacle, firstObstacle, type FoundObstacle } from '../engine/readers/claimable';
import { standingOf } from '../engine/readers/dependency-standing';
import { heldUpBehind } from '../engine/readers/held-up';
import { toTask } from '../engine/readers/task';
import { awaitsApproval } from '../engine/readers/task-filter';
import { usageOfTasks } from '../engine/readers/usage';
import { Time } from '../model/fields';
import { UnavailableActions } from '../model/source';
import { isFinished, Task } from '../model/task';
import { clip } from '../model/text';
import { gistOf } from '../model/words';
import type { Services } from '../platform/context';
import type { Db } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { byId, idsOf } from '../platform/group';
import { eachOf } from '../platform/plans';
import { obstaclesOf } from '../sources/obstacles';

/** A task as a list shows it: nothing large, and enough to say why it is where it is. */
export const TaskRow = Task.omit({ payload: true, result: true }).extend({
  heldUpCount: z.int(),
  openDependencies: z.int(),
  awaitedApprovals: z.int().describe('Its dependencies that are done, and have yet to be approved'),
  lastRun: z
    .object({ daemon: z.string(), host: z.string().nullable(), version: z.string().nullable() })
    .nullable(),
  unclaimable: z.string().nullable().describe('Why a ready task cannot be claimed'),
  holder: z.object({ name: z.string().nullable(), note: z.string().nullable() }).nullable(),
  asOf: Time.nullable().describe(
    'For a mirrored task that is not up to date, the time that its ages run up to',
  ),
  obstacles: UnavailableActions.nullable().describe(
    'For a mirrored task, what stands in the way of its buttons',
  ),
});
export type TaskRow = z.infer<typeof TaskRow>;

const lineLength = 400;

type Waits = Pick<TaskRow, 'id' | 'openDependencies' | 'awaitedApprovals'> & {
  obstacle: FoundObstacle | null;
};

async function loadWaits(db: Db, ids: string[], now: Date): Promise<Waits[]> {
  if (ids.length === 0) return [];
  return db.$queryRaw<Waits[]>`
    SELECT t.id, ${firstObstacle(now)} AS obstacle, ahead.*
    FROM ${eachOf(ids)} given (id), LATERAL (SELECT * FROM task WHERE id = given.id OFFSET 0) t, LATERAL (
      SELECT count(*) FILTER (WHERE ${standingOf(Prisma.sql`d.optional`)} IN ('open', 'cancelled'))::int AS "openDependencies",
        count(*) FILTER (WHERE ${awaitsApproval('p')})::int AS "awaitedApprovals"
      FROM dependency d, LATERAL (SELECT * FROM task WHERE id = d."dependsOnId" OFFSET 0) p WHERE d."taskId" = t.id) ahead`;
}

/** In the order asked for. */
export async function loadTaskRows({ db, clock, settings }: Services, ids: string[]): Promise<TaskRow[]> {
  if (ids.length === 0) return [];
  const rows = await db.task.findMany({
    where: { id: { in: ids } },
    omit: { payload: true },
    include: {
      source: { select: { kind: true, asOf: true, path: true, fault: true, facts: true } },
      attempts: {
        where: { outcome: null },
        select: { progressNote: true, leaseExpiresAt: true, daemon: { select: { name: true } } },
      },
    },
  });
  const unfinished = idsOf(rows.filter((row) => !isFinished(row)));
  const now = clock.now();
  const [heldUp, waits, usageOf] = await Promise.all([
    heldUpBehind(db, unfinished),
    loadWaits(db, unfinished, now).then(byId),
    usageOfTasks(db, ids),
  ]);

  const found = byId(rows);
  return ids
    .flatMap((id) => found.get(id) ?? [])
    .map((row) => {
      const { payload, result, block, lastError, ...task } = toTask(row, usageOf(row.id), null);
      const {
        source,
        attempts: [attempt],
      } = row;
      const stoppedAt = source && (source.path === null || source.fault !== null) ? source.asOf : null;
      const leaseExpired = Boolean(attempt && attempt.leaseExpiresAt < (stoppedAt ?? now));
      const { obstacle, openDependencies = 0, awaitedApprovals = 0 } = waits.get(row.id) ?? {};
      return {
        ...task,
        block: block && { ...block, reason: clip(block.reason, lineLength) },
        lastError: lastError && clip(gistOf(lastError), lineLength),
        heldUpCount: isFinished(row) ? 0 : heldUp([row.id]),
        openDependencies,
        awaitedApprovals,
        lastRun:
          row.lastDaemon === null
            ? null
            : { daemon: row.lastDaemon, host: row.lastHost, version: row.lastVersion },
        unclaimable: obstacle ? explainObstacle(row, obstacle, now) : null,
        holder: attempt ? { name: attempt.daemon?.name ?? null, note: attempt.progressNote } : null,
        asOf: stoppedAt?.toISOString() ?? null,
        obstacles: source && obstaclesOf({ ...row, leaseExpired }, source, settings),
      };
    });
}
