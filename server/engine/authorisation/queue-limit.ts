// What a token that is limited to some queues may touch. The tokens of its attempts have the same limit.
import { invalid } from '../../model/errors';
import type { AnyAddress } from '../../model/signal';
import type { Principal } from '../../platform/context';
import type { Db } from '../../platform/database';

export const isLimited = ({ queues }: Principal) => queues.length > 0;

export const mayUseQueue = (principal: Principal, queue: string) =>
  !isLimited(principal) || principal.queues.includes(queue);

/** The refusal names only the caller's own queues, so that it reveals nothing about the others. */
export const outsideQueues = ({ actor, queues }: Principal, field: string, why = '') =>
  invalid(
    field,
    `${actor} may use only the queues ${queues.join(', ')}${why && `, and ${why}`}`,
    'forbidden',
  );

export function checkQueue(principal: Principal, field: string, queue: string): void {
  if (!mayUseQueue(principal, queue)) throw outsideQueues(principal, field);
}

/** A claim carries its task's brief, so whoever may add a task to a brief can also read that brief. */
export async function mayJoinBrief(db: Db, principal: Principal, briefId: string): Promise<boolean> {
  if (!isLimited(principal) || principal.attempt?.briefId === briefId) return true;
  const sharesWork = { tasks: { some: { queue: { in: principal.queues } } } };
  const ownAndEmpty = { tasks: { none: {} }, revisions: { every: { author: principal.actor } } };
  return (await db.brief.count({ where: { id: briefId, OR: [sharesWork, ownAndEmpty] } })) > 0;
}

export const newestDaemon = (db: Db, name: string) =>
  db.daemon.findFirst({ where: { name, supersededAt: null, sourceId: null } });

/**
 * Whether a daemon serves only queues that the caller may use. One with no queues, such as a sub-agent, is judged by
 * the queues of its token or of its parent.
 */
export async function servesOnlyOwnQueues(db: Db, principal: Principal, daemonId: string): Promise<boolean> {
  if (!isLimited(principal)) return true;
  const candidates = await db.$queryRaw<{ queues: string[] }[]>`
    WITH RECURSIVE line AS (
      SELECT queues, "parentId", "tokenId" FROM daemon WHERE id = ${daemonId}
      UNION
      SELECT parent.queues, parent."parentId", parent."tokenId"
      FROM line JOIN daemon parent ON parent.id = line."parentId" WHERE cardinality(line.queues) = 0
    )
    SELECT queues FROM line UNION ALL SELECT token.queues FROM line JOIN token ON token.id = line."tokenId"`;
  return candidates.some(
    ({ queues }) => queues.length > 0 && queues.every((queue) => mayUseQueue(principal, queue)),
  );
}

/** One shared queue is enough to pin a task to a daemon or to be its child, since neither exposes its other queues. */
export const sharesQueue = async (db: Db, principal: Principal, daemon: { id: string; queues: string[] }) =>
  daemon.queues.some((queue) => mayUseQueue(principal, queue)) ||
  (await servesOnlyOwnQueues(db, principal, daemon.id));

/**
 * Whether the caller may send to this address. A limited token may not use a name that no daemon has yet, since a
 * daemon of any queue could register it.
 */
export async function reachesAddress(db: Db, principal: Principal, to: AnyAddress): Promise<boolean> {
  if (!isLimited(principal)) return true;
  if ('people' in to) return false;
  if ('queue' in to) return mayUseQueue(principal, to.queue);
  if ('taskId' in to)
    return (await db.task.count({ where: { id: to.taskId, queue: { in: principal.queues } } })) > 0;
  const daemonId = 'daemonId' in to ? to.daemonId : (await newestDaemon(db, to.daemonName))?.id;
  return daemonId !== undefined && servesOnlyOwnQueues(db, principal, daemonId);
}
