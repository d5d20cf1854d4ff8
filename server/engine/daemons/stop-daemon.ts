import { Daemon, Goodbye } from '../../model/daemon';
import { ById } from '../../model/fields';
import { commit } from '../../platform/commit';
import { Prisma } from '../../platform/generated/client';
import { verb } from '../../platform/verb';
import { loadDaemon } from '../readers/daemon';
import { lockAttempts } from '../transitions/attempt-rows';
import { aboutDaemon, actorOf, lockDaemons, ofDaemon, ownDaemon } from '../transitions/daemon-rows';
import { endAttempts } from '../transitions/end-attempts';
import { markAttemptsStopped } from '../transitions/stopping-attempts';
import { closeInbox } from './close-inbox';

export const stopDaemon = verb({
  summary: 'Say goodbye, and release whatever the daemon holds',
  allow: ['daemon'],
  input: ById.extend(Goodbye.shape),
  output: Daemon,
  run: (ctx, { id, stillRunning }) =>
    commit(ctx, async (tx) => {
      const daemon = ownDaemon(ctx.principal, id, (await lockDaemons(tx, Prisma.sql`id = ${id}`))[0]);
      if (!daemon.stoppedAt) {
        const { drainingSince, drainReason, drainRestart } = daemon;
        const drainAtStop = drainingSince ? { reason: drainReason ?? '', restart: drainRestart } : undefined;
        await tx.db.daemon.update({
          where: { id },
          data: { stoppedAt: tx.now, lastSeenAt: tx.now, drainAtStop },
        });
        tx.record({ kind: 'daemon.stopped', data: ofDaemon(daemon) }, aboutDaemon(daemon));
        const held = await lockAttempts(tx, Prisma.sql`a.outcome IS NULL AND a."daemonId" = ${id}`);
        const ending = {
          outcome: 'released',
          error: 'Its daemon stopped.',
          excused: true,
          actor: actorOf(daemon),
        } as const;
        await endAttempts(
          tx,
          held.map((attempt) => ({ attempt, ...ending, stillRunning: stillRunning.includes(attempt.id) })),
        );
        await markAttemptsStopped(
          tx,
          Prisma.sql`a."daemonId" = ${id} AND a.id <> ALL(${stillRunning}::text[])`,
        );
        await closeInbox(tx, daemon, 'cancelled');
      }
      return loadDaemon(tx.db, id);
    }),
});
