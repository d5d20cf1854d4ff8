import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';
import { endSignals } from './end-signals';
import { type LockedSignal, lockOpenSignals } from './signal-rows';

const { sql } = Prisma;

/** A condition on `signal s`: one of these tasks asked it of people. */
export const askedBy = (tasks: { id: string }[]) =>
  sql`(s."toPeople" AND s."fromTaskId" = ANY(${idsOf(tasks)}::text[]))`;

/**
 * Call when questions of running attempts have ended. An attempt that has no other open is at work again: its timeout
 * moves back by the time that it waited, and its silence is counted from now.
 */
export async function stopWaiting(tx: Tx, questions: LockedSignal[]): Promise<void> {
  const waited = sql`(${tx.now}::timestamptz - "askingSince")`;
  await tx.db.$executeRaw`
    UPDATE attempt a SET "askingSince" = NULL, "progressAt" = ${tx.now}::timestamptz,
      "timeoutAt" = "timeoutAt" + ${waited}, "askedMs" = "askedMs" + extract(epoch FROM ${waited}) * 1000
    WHERE id = ANY(${questions.map(({ attemptId }) => attemptId)}::text[]) AND outcome IS NULL
      AND "askingSince" IS NOT NULL
      AND NOT EXISTS (SELECT FROM signal WHERE "attemptId" = a.id AND "toPeople" AND "endedAt" IS NULL)`;
  tx.hint('changed:tasks');
}

/** Cancels the open questions and comments of attempts that are ending, except those that an ending names. */
export async function endOwnSignals(
  tx: Tx,
  endings: { attempt: LockedAttempt; questionIds?: string[]; signalIds?: string[] }[],
): Promise<void> {
  const owners = endings.flatMap(({ attempt }) => (attempt.ownsSignals ? attempt.id : []));
  if (owners.length === 0) return;
  const blockedOn = endings.flatMap(({ questionIds = [] }) => questionIds);
  const used = endings.flatMap(({ signalIds = [] }) => signalIds);
  const left = await lockOpenSignals(
    tx,
    sql`s."attemptId" = ANY(${owners}::text[])
      AND s.id <> ALL(CASE WHEN s."toPeople" THEN ${blockedOn}::text[] ELSE ${used}::text[] END)`,
  );
  await endSignals(tx, left, 'cancelled');
}
