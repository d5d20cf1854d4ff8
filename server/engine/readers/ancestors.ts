import { Prisma } from '../../platform/generated/client';

/** A query for the ids of a task, of the task whose attempt created it, and so on up to its root. */
export const selfAndAncestors = (taskId: Prisma.Sql) => Prisma.sql`
  WITH RECURSIVE line (id) AS (
    SELECT ${taskId}
    UNION ALL
    SELECT (SELECT "taskId" FROM attempt WHERE id = (SELECT "createdByAttemptId" FROM task WHERE id = line.id))
    FROM line WHERE id IS NOT NULL)
  SELECT id FROM line WHERE id IS NOT NULL`;
