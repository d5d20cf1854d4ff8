import { duration } from '../../model/text';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import type { Ending } from '../transitions/attempt-ending';
import { lockAttempts, type LockedAttempt, timeoutAt } from '../transitions/attempt-rows';
import { endAttempts } from '../transitions/end-attempts';
import { pastGrace } from './batches';

const { sql } = Prisma;

export const expireAttempts: Step = {
  counts: 'attemptsExpired',
  async run(tx, batch) {
    const overdue = await lockAttempts(
      tx,
      sql`a.outcome IS NULL AND t.state = 'running' AND least(a."leaseExpiresAt", ${timeoutAt}) <= ${tx.now}::timestamptz
        AND ${pastGrace(tx, batch, sql`a."startedAt"`, sql`a."leaseMs"`)}`,
      batchRows,
    );
    await endAttempts(tx, overdue.map(endingOf));
    return idsOf(overdue);
  },
};

function endingOf(attempt: LockedAttempt): Ending {
  const [{ leaseMs }, { timeoutMs }] = [attempt, attempt.task];
  if (attempt.timedOut)
    return { attempt, outcome: 'timed_out', error: `Timed out after ${duration(timeoutMs ?? 0)}.` };
  if (attempt.error) return { attempt, outcome: 'lease_expired', error: attempt.error };
  if (attempt.undelivered)
    return { attempt, outcome: 'undelivered', error: 'The claim never reached its daemon.' };
  return {
    attempt,
    outcome: 'lease_expired',
    error: `The lease expired: no heartbeat for ${duration(leaseMs)}.`,
  };
}
