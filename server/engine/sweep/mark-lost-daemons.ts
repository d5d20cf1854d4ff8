import { before } from '../../platform/clock';
import { type Daemon, Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import { ofDaemon } from '../transitions/daemon-rows';
import { recallSignals } from '../transitions/offer-signals';
import { pastGrace } from './batches';

/** A superseded generation is marked too, since a daemon that is killed is often replaced before it is missed. */
export const markLostDaemons: Step = {
  counts: 'daemonsLost',
  async run(tx, batch) {
    const timeoutMs = tx.settings.daemonTimeoutMs;
    const lost = await tx.db.$queryRaw<Daemon[]>`
      UPDATE daemon SET "lostAt" = ${tx.now}::timestamptz, "rowVersion" = "rowVersion" + 1
      WHERE id = ANY(ARRAY(
        SELECT id FROM daemon d
        WHERE "lostAt" IS NULL AND "stoppedAt" IS NULL AND "sourceId" IS NULL
          AND "lastSeenAt" <= ${before(tx.now, timeoutMs)}::timestamptz
          AND ${pastGrace(tx, batch, Prisma.sql`"lastSeenAt"`, timeoutMs)}
        ORDER BY id LIMIT ${batchRows} FOR NO KEY UPDATE))
      RETURNING *`;
    for (const daemon of lost) {
      const data = { ...ofDaemon(daemon), lastSeenAt: daemon.lastSeenAt.toISOString() };
      tx.record({ kind: 'daemon.lost', data }, { daemonId: daemon.id });
    }
    if (lost.length > 0) await recallSignals(tx, idsOf(lost));
    return idsOf(lost);
  },
};
