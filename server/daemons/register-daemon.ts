import { Daemon, isAlive, NewDaemon } from '../model/daemon';
import { invalid } from '../model/errors';
import { commit } from '../platform/commit';
import type { Principal } from '../platform/context';
import { Prisma, type Daemon as Row } from '../platform/generated/client';
import type { Tx } from '../platform/transaction';
import { verb } from '../platform/verb';
import { aboutDaemon, lockDaemonNames, lockDaemons, ofDaemon } from '../transitions/daemon-rows';
import { loadDaemon } from '../views/daemon';
import { checkQueue, mayActAs } from '../views/reach';
import { closeInbox } from './close-inbox';

export const registerDaemon = verb({
  summary: 'Start the next generation of a name',
  allow: ['daemon'],
  input: NewDaemon,
  output: Daemon,
  run: (ctx, request) =>
    commit(ctx, async (tx) => {
      const { name, parentId } = request;
      const queues = [...new Set(request.queues)];
      for (const queue of queues) checkQueue(ctx.principal, 'queues', queue);
      if (parentId && !(await tx.db.daemon.count({ where: { id: parentId, sourceId: null } })))
        throw invalid('parentId', `There is no daemon ${parentId}`);

      await lockDaemonNames(tx, [name]);
      const [predecessor] = await lockDaemons(
        tx,
        Prisma.sql`name = ${name} AND "supersededAt" IS NULL AND "sourceId" IS NULL`,
      );
      if (predecessor) await checkNameIsFree(tx, ctx.principal, predecessor);

      const daemon = await tx.db.daemon.create({
        data: {
          ...request,
          ...inheritedDrain(predecessor),
          id: tx.newId('daemon'),
          queues,
          generation: (predecessor?.generation ?? 0) + 1,
          predecessorId: predecessor?.id,
          tokenId: ctx.principal.id === ctx.principal.sessionId ? null : ctx.principal.id,
          createdAt: tx.now,
          lastSeenAt: tx.now,
        },
      });
      const data = { ...ofDaemon(daemon), queues, host: daemon.host };
      tx.record({ kind: 'daemon.registered', data }, aboutDaemon(daemon));
      if (predecessor) await supersede(tx, predecessor, daemon);
      return loadDaemon(tx.db, daemon.id);
    }),
});

/** An admin holds a name only while its daemon lives, so that a fleet can move to tokens of its own. */
async function checkNameIsFree(tx: Tx, principal: Principal, predecessor: Row): Promise<void> {
  if (mayActAs(principal, predecessor) || !predecessor.tokenId) return;
  const holder = await tx.db.token.findUnique({ where: { id: predecessor.tokenId, revokedAt: null } });
  if (holder && (holder.role === 'daemon' || isAlive(predecessor)))
    throw invalid('name', `Another token holds the name ${predecessor.name}`, 'forbidden');
}

function inheritedDrain(predecessor?: Row) {
  if (!predecessor || predecessor.drainRestart) return {};
  const { drainingSince, drainDeadlineAt, drainReason } = predecessor;
  return { drainingSince, drainDeadlineAt, drainReason };
}

async function supersede(tx: Tx, predecessor: Row, successor: Row): Promise<void> {
  await tx.db.daemon.update({ where: { id: predecessor.id }, data: { supersededAt: tx.now } });
  const data = { ...ofDaemon(predecessor), successorId: successor.id };
  tx.record({ kind: 'daemon.superseded', data }, { ...aboutDaemon(successor), daemonId: predecessor.id });
  await closeInbox(tx, predecessor, 'superseded');
}
