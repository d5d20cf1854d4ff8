import { mergeCommand } from '../../model/branches';
import type { DiffFacts, Store } from '../../model/workspace';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { toFeedback } from './feedback';

const { sql } = Prisma;

export const storeFields = { id: true, kind: true, host: true, path: true, project: true } as const;

/**
 * The workspaces `w` of those dependencies of `task t` whose branches it will merge. Those are the ones whose
 * repository, or a clone of it, serves its queue. Any other dependent needs only their results.
 */
const branchesToMerge = sql`
  dependency d JOIN workspace w ON w."taskId" = d."dependsOnId" JOIN store s ON s.id = w."storeId"
  WHERE d."taskId" = t.id AND w.branch IS NOT NULL AND EXISTS (
    SELECT FROM store peer
    WHERE t.queue = ANY(peer.queues) AND peer.kind <> 'folder' AND (peer.project = s.project) IS NOT FALSE)`;

/**
 * A column of the workspace that ties `task t` to a store: its own, or else a dependency's. A pin is a person's own
 * choice of daemon, and overrides that. A fleet with no store is spared the look at each task.
 */
const ofTie = (
  column: Prisma.Sql,
) => sql`CASE WHEN t."daemonName" IS NULL AND EXISTS (SELECT FROM store) THEN coalesce(
  (SELECT ${column} FROM workspace w WHERE w."taskId" = t.id AND w."storeId" IS NOT NULL),
  (SELECT ${column} FROM ${branchesToMerge} ORDER BY w."taskId" LIMIT 1)) END`;

/** The id of the store that a daemon must have to claim `task t`, or null. */
export const neededStore = ofTie(sql`w."storeId"`);
/** The task whose branch or conversation is the reason for that. */
export const storeOwner = ofTie(sql`w."taskId"`);

/** All of an attempt's diff but its files. */
export async function loadDiffFacts(db: Db, attemptId: string): Promise<DiffFacts | null> {
  const row = await db.diff.findUnique({
    where: { attemptId },
    omit: { files: true },
    include: {
      attempt: {
        select: { number: true, taskId: true, daemon: { select: { store: { select: storeFields } } } },
      },
    },
  });
  const store: Store | null | undefined = row?.attempt.daemon?.store;
  if (!row || !store) return null;
  const { attempt, ...diff } = row;
  const comments = await db.feedback.findMany({
    where: { taskId: attempt.taskId, attemptId, line: { not: Prisma.DbNull } },
    orderBy: { id: 'asc' },
  });
  return {
    ...diff,
    attemptNumber: attempt.number,
    store,
    mergeCommand: mergeCommand(store, diff.branch),
    comments: comments.map(toFeedback),
  };
}

/** The attempt whose diff shows a task's branch as it is. */
export const latestDiffOf = async (db: Db, taskId: string) =>
  (await db.workspace.findUnique({ where: { taskId } }))?.attemptId ?? undefined;
