import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import { lockAttempts } from '../transitions/attempt-rows';
import { endAttempts } from '../transitions/end-attempts';
import { pastGrace } from './batches';

const { sql } = Prisma;

export const enforceDrainDeadlines: Step = {
  counts: 'attemptsRevoked',
  async run(tx, batch) {
    // A drain covers every generation of its name, unless it asked for a restart.
    const overdue = await lockAttempts(
      tx,
      sql`a.outcome IS NULL AND t.state = 'running' AND ${pastGrace(tx, batch, sql`a."startedAt"`, sql`a."leaseMs"`)}
        AND EXISTS (
          SELECT FROM daemon drained
          WHERE drained.name = d.name AND drained."sourceId" IS NULL AND drained."drainDeadlineAt" <= ${tx.now}::timestamptz
            AND CASE WHEN drained."drainRestart" THEN drained.id = d.id ELSE drained."supersededAt" IS NULL END)`,
      batchRows,
    );
    await endAttempts(
      tx,
      overdue.map((attempt) => ({
        attempt,
        outcome: 'revoked',
        error: "Its daemon's drain deadline passed.",
      })),
    );
    return idsOf(overdue);
  },
};
