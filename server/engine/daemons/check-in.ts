import { daemonState, isAlive, type Orders } from '../../model/daemon';
import type { Principal } from '../../platform/context';
import { type Daemon, Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { nameHoldsLease } from '../readers/daemon';
import { aboutDaemon, ofDaemon, ownDaemon } from '../transitions/daemon-rows';

/**
 * Notes that a daemon is alive, and returns its orders. Its row stays locked, so a drain or a successor either is
 * seen here or waits until whatever this transaction claims has been committed.
 */
export async function checkIn(
  tx: Tx,
  principal: Principal,
  id: string,
  call: 'poll' | 'heartbeat',
): Promise<{ daemon: Daemon; orders: Orders }> {
  const [row] = await tx.db.$queryRaw<(Daemon & { nameHoldsLease: boolean })[]>`
    UPDATE daemon d SET "lastSeenAt" = greatest("lastSeenAt", ${tx.now}::timestamptz)
      ${call === 'heartbeat' ? Prisma.sql`, "lastHeartbeatAt" = ${tx.now}::timestamptz` : Prisma.empty}
    WHERE id = ${id} RETURNING *, "drainingSince" IS NOT NULL AND ${nameHoldsLease} AS "nameHoldsLease"`;
  const daemon = ownDaemon(principal, id, row);

  if (daemon.lostAt && isAlive({ ...daemon, lostAt: null })) {
    daemon.lostAt = null;
    await tx.db.daemon.update({ where: { id }, data: { lostAt: null, rowVersion: { increment: 1 } } });
    tx.record({ kind: 'daemon.returned', data: ofDaemon(daemon) }, aboutDaemon(daemon));
  }
  const state = daemonState(daemon, daemon.nameHoldsLease);
  return { daemon, orders: { state, exit: !isAlive(daemon) || daemon.drainRestart } };
}
