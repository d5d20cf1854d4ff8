import type { WaitFor } from '../../model/attempt';
import { invalid } from '../../model/errors';
import type { Dependencies } from '../../model/task';
import type { Principal } from '../../platform/context';
import { lockNames } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { acrossQueues } from '../../platform/limit/across-queues';
import type { Tx } from '../../platform/transaction';
import { loadChildren } from '../readers/children';
import { renewStandings } from './dependents';
import { checkCount, fieldOf, lockParents, namedBy, type Parent } from './resolve-dependencies';
import { type LockedTask, lockTasks } from './task-rows';
import { writeOff } from './write-off';

/**
 * One lock covers all dependencies, so that two concurrent callers cannot close a cycle. Take it before locking any
 * task.
 */
export const lockLinks = (tx: Tx) => lockNames(tx.db, ['dependencies']);

/** Makes a task depend on others that exist. A dependency that is ever asked for as required stays so. */
export async function linkTasks(tx: Tx, taskId: string, links: Dependencies): Promise<void> {
  const ids = namedBy(links);
  if (ids.length === 0) return;
  await lockLinks(tx);
  const [closing] = await acrossQueues(
    tx,
    () => tx.db.$queryRaw<{ id: string }[]>`
    WITH RECURSIVE behind (id) AS (
      SELECT ${taskId}::text
      UNION
      SELECT unnest(ARRAY(SELECT "taskId" FROM dependency WHERE "dependsOnId" = behind.id)) FROM behind
    )
    SELECT id FROM behind WHERE id = ANY(${ids}::text[]) ORDER BY id <> ${taskId}, id LIMIT 1`,
  );
  if (closing) {
    const message =
      closing.id === taskId ? 'A task cannot wait for itself' : `${closing.id} already waits for this task`;
    throw invalid(fieldOf(links, closing.id), message, 'dependency_cycle');
  }
  await tx.db.$executeRaw`
    INSERT INTO dependency AS d ("taskId", "dependsOnId", optional)
    SELECT ${taskId}, id, id <> ALL(${links.dependsOn}::text[]) FROM unnest(${ids}::text[]) id
    ON CONFLICT ("taskId", "dependsOnId") DO UPDATE SET optional = d.optional AND excluded.optional`;
  await acrossQueues(tx, async () => {
    // Lock the dependencies, or one that is finishing now would miss its new link.
    await tx.db.$executeRaw`SELECT FROM task WHERE id = ANY(${ids}::text[]) ORDER BY id FOR SHARE`;
    await renewStandings(tx, ids, Prisma.sql`d."taskId" = ${taskId}`);
  });
}

/** Gives a task the dependencies that a caller has asked for, and returns their number. The caller settles and saves it. */
export async function addLinks(
  tx: Tx,
  principal: Principal,
  task: LockedTask,
  { dependsOn = [], optionalDependsOn = [], children }: Pick<WaitFor, keyof Dependencies | 'children'>,
): Promise<number> {
  const childIds = children ? idsOf((await loadChildren(tx.db, [task.id]))(task.id)) : [];
  const links = { dependsOn, optionalDependsOn: [...optionalDependsOn, ...childIds] };
  const ids = namedBy(links);
  if (ids.length === 0)
    throw children
      ? invalid('children', 'The task has spawned none')
      : invalid('dependsOn', 'Name at least one task, here or in optionalDependsOn');

  const parents = await lockParents(tx, principal, ids);
  const unknown = ids.find((id) => !parents.has(id));
  if (unknown) throw invalid(fieldOf(links, unknown), `There is no task ${unknown}`);
  await linkTasks(tx, task.id, links);
  checkCount('dependsOn', await tx.db.dependency.count({ where: { taskId: task.id } }));
  tx.record({ kind: 'task.linked', data: { dependsOn: ids } }, { task });
  writeOffParents(tx, [...parents.values()]);
  return ids.length;
}

/** A task may fail for good before its optional dependents are created. */
export function writeOffParents(tx: Tx, parents: Parent[]): void {
  const failed = parents.filter((parent) => parent.failedForGood);
  if (failed.length > 0) tx.beforeCommit(async () => writeOff(tx, await lockTasks(tx, idsOf(failed))));
}
