import { type Opening, recordCall } from '../gateway/record';
import { limits } from '../model/limits';
import { Masker } from '../model/masker';
import { before } from '../platform/clock';
import { Prisma } from '../platform/generated/client';
import { batchRows, pastGrace, type Step } from './step';

const error = 'The server stopped during this call. The upstream may have billed it.';
const alreadyMasked = (text: string) => text;

/** Records the gateway's calls whose process died, since that never will. */
export const failLostModelCalls: Step = {
  counts: 'modelCallsLost',
  async run(tx, batch) {
    const lost = await tx.db.$queryRaw<{ id: string; opening: Opening; leaseExpiresAt: Date }[]>`
      UPDATE model_call SET state = 'failed' WHERE id = ANY(ARRAY(
        SELECT id FROM model_call WHERE state = 'open' AND "leaseExpiresAt" <= ${tx.now}::timestamptz
          AND ${pastGrace(tx, batch, Prisma.sql`"startedAt"`, limits.modelLeaseMs)}
        LIMIT ${batchRows} FOR UPDATE SKIP LOCKED))
      RETURNING id, opening, "leaseExpiresAt"`;
    for (const { opening, leaseExpiresAt } of lost) {
      const lastSeenAt = before(leaseExpiresAt, limits.modelLeaseMs);
      await recordCall(tx, alreadyMasked, opening, { error, endedAt: lastSeenAt });
    }
    return lost.map(({ id }) => id);
  },
};
