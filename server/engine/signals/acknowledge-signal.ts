import { wasTakenAway } from '../../model/attempt';
import { isAlive } from '../../model/daemon';
import { invalid, notFound, Refusal } from '../../model/errors';
import { ById } from '../../model/fields';
import { Acknowledgement, isOpen, Signal } from '../../model/signal';
import { jsonBytes } from '../../model/text';
import { commit } from '../../platform/commit';
import type { Principal } from '../../platform/context';
import { json } from '../../platform/database';
import { type Daemon, Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { loadSignal } from '../readers/signal';
import { isForAttempt } from '../transitions/acknowledge';
import { actorOf, ownDaemon } from '../transitions/daemon-rows';
import { endSignals } from '../transitions/end-signals';
import { callingAttempt } from '../transitions/fence';
import { type LockedSignal, lockSignals } from '../transitions/signal-rows';

export const acknowledgeSignal = verb({
  summary: 'Acknowledge a signal, perhaps with a reply',
  allow: ['daemon', 'attempt'],
  input: ById.extend(Acknowledgement.shape),
  output: Signal,
  run: (ctx, { id, daemonId, reply }) =>
    commit(ctx, async (tx) => {
      const attempt = await callingAttempt(tx, ctx.principal, 'acknowledge a signal');
      const [signal] = await lockSignals(tx, Prisma.sql`s.id = ${id}`);
      if (!signal) throw notFound('signal', id);
      if (signal.toPeople)
        throw new Refusal('forbidden', `Signal ${id} is a question, which only a person answers.`);
      if (attempt && !isForAttempt(signal, attempt))
        throw new Refusal('conflict', `Signal ${id} is not for this attempt, or no longer.`);
      const daemon = attempt ? attempt.daemon : await namedDaemon(tx, ctx.principal, daemonId);

      const repeated = signal.state === 'acked' && signal.holderId === daemon.id;
      if (!repeated) {
        if (!isOpen(signal))
          throw new Refusal('conflict', `Signal ${id} has already ended as ${signal.state}.`);
        if ('queues' in daemon && !(await belongsTo(tx, signal, daemon)))
          throw new Refusal('conflict', `Signal ${id} is no longer for ${actorOf(daemon)}.`);
        await tx.db.signal.update({
          where: { id },
          data: { reply: json(reply), bytes: { increment: jsonBytes(reply) } },
          select: { id: true },
        });
        await endSignals(tx, [{ ...signal, holderId: daemon.id }], 'acked', reply);
      }
      return loadSignal(tx.db, id, tx.now);
    }),
});

async function namedDaemon(tx: Tx, principal: Principal, id: string | undefined): Promise<Daemon> {
  if (!id) throw invalid('daemonId', 'Name the daemon that was given the signal');
  return ownDaemon(principal, id, await tx.db.daemon.findUnique({ where: { id } }));
}

/**
 * Whether this daemon may acknowledge the signal. A task's signal belongs to the daemon that is running the task, so
 * a daemon whose attempt was revoked cannot use it up. Any other signal belongs to its last recipient or, if it has
 * had none, to any daemon that could be given it.
 */
async function belongsTo(tx: Tx, signal: LockedSignal, daemon: Daemon): Promise<boolean> {
  if (signal.toTaskId) {
    const last = await tx.db.attempt.findFirst({
      where: { taskId: signal.toTaskId },
      orderBy: { number: 'desc' },
      select: { daemonId: true, outcome: true },
    });
    if (last?.daemonId !== daemon.id) return false;
    return last.outcome === null || (signal.holderId === daemon.id && !wasTakenAway(last.outcome));
  }
  if (signal.holderId) return signal.holderId === daemon.id;
  const addressed =
    signal.toDaemonId === daemon.id ||
    signal.toDaemonName === daemon.name ||
    daemon.queues.some((queue) => queue === signal.toQueue);
  return addressed && isAlive({ ...daemon, lostAt: null });
}
