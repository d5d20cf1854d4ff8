import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import { endSignals } from '../transitions/end-signals';
import { lockOpenSignals } from '../transitions/signal-rows';
import { pastGrace } from './batches';

export const expireSignals: Step = {
  counts: 'signalsExpired',
  async run(tx, batch) {
    const signals = await lockOpenSignals(
      tx,
      Prisma.sql`s.id > ${batch.afterId} AND s."expiresAt" <= ${tx.now}::timestamptz
        AND ${pastGrace(tx, batch, Prisma.sql`s."createdAt"`, tx.settings.daemonTimeoutMs)}`,
      { limit: batchRows },
    );
    await endSignals(tx, signals, 'expired');
    return idsOf(signals);
  },
};
