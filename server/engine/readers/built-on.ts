import type { TaskState } from '../../model/task';
import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { isOnly } from './waits-for';

/** A query for the `id` of each of these tasks, and of all that depend on them at any remove, in any state. */
export const andAllDependents = (taskIds: string[]) => Prisma.sql`
  WITH RECURSIVE reached (id) AS (
    SELECT unnest(${taskIds}::text[])
    UNION
    SELECT d."taskId" FROM reached,
      LATERAL (SELECT "taskId" FROM dependency WHERE "dependsOnId" ${isOnly(Prisma.sql`reached.id`)} OFFSET 0) d)
  SELECT id FROM reached`;

/** The other tasks that depend on these at any remove, and are done or running. Oldest first. */
export const builtOn = (db: Db, taskIds: string[]) => db.$queryRaw<{ id: string; state: TaskState }[]>`
  SELECT id, state::text FROM task
  WHERE id = ANY(ARRAY((${andAllDependents(taskIds)}) EXCEPT SELECT unnest(${taskIds}::text[]))) AND state IN ('done', 'running')
  ORDER BY id`;
