import { invalid } from '../../model/errors';
import { lockNames } from '../../platform/database';
import type { Tx } from '../../platform/transaction';

/**
 * One lock covers all dependencies, so that two concurrent callers cannot close a cycle. Take it before locking any
 * task.
 */
export const lockLinks = (tx: Tx) => lockNames(tx.db, ['dependencies']);

/** Makes a task depend on others that exist. */
export async function linkTasks(tx: Tx, taskId: string, dependsOn: string[]): Promise<void> {
  await lockLinks(tx);
  const [closing] = await tx.db.$queryRaw<{ id: string }[]>`
    WITH RECURSIVE behind (id) AS (
      SELECT ${taskId}::text
      UNION
      SELECT unnest(ARRAY(SELECT "taskId" FROM dependency WHERE "dependsOnId" = behind.id)) FROM behind
    )
    SELECT id FROM behind WHERE id = ANY(${dependsOn}::text[]) LIMIT 1`;
  if (closing) {
    const message =
      closing.id === taskId ? 'A task cannot wait for itself' : `${closing.id} already waits for this task`;
    throw invalid('dependsOn', message, 'dependency_cycle');
  }
  await tx.db.dependency.createMany({
    data: dependsOn.map((dependsOnId) => ({ taskId, dependsOnId })),
    skipDuplicates: true,
  });
}
