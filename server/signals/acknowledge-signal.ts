import { isAlive } from '../model/daemon';
import { notFound, Refusal } from '../model/errors';
import { ById } from '../model/fields';
import { Acknowledgement, isOpen, Signal } from '../model/signal';
import { jsonBytes } from '../model/text';
import { commit } from '../platform/commit';
import { json } from '../platform/database';
import { type Daemon, Prisma } from '../platform/generated/client';
import type { Tx } from '../platform/transaction';
import { verb } from '../platform/verb';
import { actorOf, ownDaemon } from '../transitions/daemon-rows';
import { endSignals } from '../transitions/end-signals';
import { type LockedSignal, lockSignals } from '../transitions/signal-rows';
import { loadSignal } from '../views/signal';

export const acknowledgeSignal = verb({
  summary: 'Acknowledge a signal, perhaps with a reply',
  allow: ['daemon'],
  input: ById.extend(Acknowledgement.shape),
  output: Signal,
  run: (ctx, { id, daemonId, reply }) =>
    commit(ctx, async (tx) => {
      const [signal] = await lockSignals(tx, Prisma.sql`s.id = ${id}`);
      if (!signal) throw notFound('signal', id);
      const daemon = ownDaemon(
        ctx.principal,
        daemonId,
        await tx.db.daemon.findUnique({ where: { id: daemonId } }),
      );

      const repeated = signal.state === 'acked' && signal.holderId === daemonId;
      if (!repeated) {
        if (!isOpen(signal))
          throw new Refusal('conflict', `Signal ${id} has already ended as ${signal.state}.`);
        if (!(await belongsTo(tx, signal, daemon)))
          throw new Refusal('conflict', `Signal ${id} is no longer for ${actorOf(daemon)}.`);
        await tx.db.signal.update({
          where: { id },
          data: { reply: json(reply), bytes: { increment: jsonBytes(reply) } },
          select: { id: true },
        });
        await endSignals(tx, [{ ...signal, holderId: daemonId }], 'acked', reply);
      }
      return loadSignal(tx.db, id, tx.now);
    }),
});

/** A signal is its last recipient's. One that nobody holds is any daemon's that could be given it. */
async function belongsTo(tx: Tx, signal: LockedSignal, daemon: Daemon): Promise<boolean> {
  if (signal.holderId) return signal.holderId === daemon.id;
  if (signal.toTaskId)
    return (
      (await tx.db.attempt.count({
        where: { taskId: signal.toTaskId, daemonId: daemon.id, outcome: null },
      })) > 0
    );
  const addressed =
    signal.toDaemonId === daemon.id ||
    signal.toDaemonName === daemon.name ||
    daemon.queues.some((queue) => queue === signal.toQueue);
  return addressed && isAlive({ ...daemon, lostAt: null });
}
