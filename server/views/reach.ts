import { invalid, Refusal } from '../model/errors';
import type { Principal } from '../platform/context';
import type { Db } from '../platform/database';

/** An admin acts as any daemon, and a daemon token as those that it registered. */
export const mayActAs = (principal: Principal, daemon: { tokenId: string | null }) =>
  principal.standing === 'admin' || (principal.standing === 'daemon' && daemon.tokenId === principal.id);

export const mayActFor = (
  principal: Principal,
  attempt: { id: string; daemon: { tokenId: string | null } },
) => principal.attempt?.id === attempt.id || mayActAs(principal, attempt.daemon);

export const isPerson = ({ standing }: Principal) => standing !== 'daemon' && standing !== 'attempt';

export function checkQueue({ queues, actor }: Principal, field: string, queue: string): void {
  if (queues.length > 0 && !queues.includes(queue))
    throw invalid(field, `${actor} may use only the queues ${queues.join(', ')}`, 'forbidden');
}

/**
 * An attempt's token names only its own task, those of its brief, and those that it created. A token that is limited
 * to some queues names only their tasks, since a claim carries the results of whatever its task depends on.
 */
export async function checkTasks(db: Db, principal: Principal, taskIds: string[]): Promise<void> {
  const { attempt, queues, actor } = principal;
  if (taskIds.length === 0) return;
  if (!attempt) {
    const outside = { where: { id: { in: taskIds }, queue: { notIn: queues } }, select: { id: true } };
    const task = queues.length > 0 && (await db.task.findFirst(outside));
    if (task) throw new Refusal('forbidden', `Task ${task.id} is not in a queue that ${actor} may use.`);
    return;
  }
  const [foreign] = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM task WHERE id = ANY(${taskIds}::text[])
      AND (id = ${attempt.taskId} OR "briefId" = ${attempt.briefId} OR "createdByAttemptId" = ${attempt.id}) IS NOT TRUE
    LIMIT 1`;
  if (foreign)
    throw new Refusal(
      'forbidden',
      `Task ${foreign.id} is not of this attempt's brief, nor did it create it.`,
    );
}
