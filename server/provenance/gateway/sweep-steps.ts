import { pastGrace } from '../../engine/sweep/batches';
import { limits } from '../../model/limits';
import { Masker } from '../../model/masker';
import { before } from '../../platform/clock';
import { Prisma } from '../../platform/generated/client';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import type { CallOpening } from './opening';
import { recordCall } from './record';

const error = 'The server stopped during this call. The upstream may have billed it.';
/** Needs no secrets: what a call stored when it began was masked then. */
const masker = new Masker();

/** Records the calls whose server process died before it could. */
export const failLostModelCalls: Step = {
  counts: 'modelCallsLost',
  async run(tx, batch) {
    const lost = await tx.db.$queryRaw<{ id: string; opening: CallOpening; leaseExpiresAt: Date }[]>`
      UPDATE model_call SET state = 'failed' WHERE id = ANY(ARRAY(
        SELECT id FROM model_call WHERE state = 'open' AND "leaseExpiresAt" <= ${tx.now}::timestamptz
          AND ${pastGrace(tx, batch, Prisma.sql`"startedAt"`, limits.modelLeaseMs)}
        LIMIT ${batchRows} FOR UPDATE SKIP LOCKED))
      RETURNING id, opening, "leaseExpiresAt"`;
    for (const { opening, leaseExpiresAt } of lost) {
      const lastSeenAt = before(leaseExpiresAt, limits.modelLeaseMs);
      await recordCall(tx, masker, opening, { error, endedAt: lastSeenAt });
    }
    return lost.map(({ id }) => id);
  },
};

/** A refusal is remembered for a while after its finding, in case its attempt fails of it or the trouble comes back. */
export const deleteOldRefusals: Step = {
  async run({ db, now }) {
    const longAgo = { lt: before(now, 60 * 60_000) };
    await db.providerRefusal.deleteMany({ where: { retryAt: longAgo, shownUntil: longAgo } });
    return [];
  },
};

/** A saved answer is of use only to a retry, which an attempt that has ended cannot make. */
export const deleteEndedModelCalls: Step = {
  async run({ db }) {
    await db.modelCall.deleteMany({ where: { state: { not: 'open' }, attempt: { outcome: { not: null } } } });
    return [];
  },
};
