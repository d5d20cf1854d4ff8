import { Refusal } from '../../model/errors';
import type { Principal } from '../../platform/context';
import type { Db } from '../../platform/database';
import type { Signal } from '../../platform/generated/client';
import { addressOf } from '../readers/signal';
import { isLimited, reachesAddress } from './queue-limit';

/** An admin acts as any daemon, and a daemon token as those that it registered. */
export const mayActAs = (principal: Principal, daemon: { tokenId: string | null }) =>
  principal.role === 'admin' || (principal.role === 'daemon' && daemon.tokenId === principal.id);

export const mayActFor = (
  principal: Principal,
  attempt: { id: string; daemon: { tokenId: string | null } },
) => principal.attempt?.id === attempt.id || mayActAs(principal, attempt.daemon);

export const isPerson = ({ role }: Principal) => role !== 'daemon' && role !== 'attempt';

/** A sender is stored by name, which tokens may share. So a limited token must also reach the address. */
export const wasSentBy = async (
  db: Db,
  principal: Principal,
  signal: Pick<Signal, 'from' | 'toDaemonName' | 'toDaemonId' | 'toQueue' | 'toTaskId'>,
) => signal.from === principal.actor && (await reachesAddress(db, principal, addressOf(signal)));

/**
 * An attempt's token names only its own task, those of its brief, and those that it created. Under a limit to some
 * queues, any token names only their tasks, since a claim carries the results of whatever its task depends on.
 */
export async function checkTasks(db: Db, principal: Principal, taskIds: string[]): Promise<void> {
  const { attempt, queues, actor } = principal;
  if (taskIds.length === 0) return;
  const outside = { where: { id: { in: taskIds }, queue: { notIn: queues } }, select: { id: true } };
  const task = isLimited(principal) && (await db.task.findFirst(outside));
  if (task) throw new Refusal('forbidden', `Task ${task.id} is not in a queue that ${actor} may use.`);
  if (!attempt) return;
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
