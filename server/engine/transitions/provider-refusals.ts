import { limits } from '../../model/limits';
import { isPassing, type TroubleKind, troubleWords } from '../../model/provider-trouble';
import { clip } from '../../model/text';
import { quoted } from '../../model/words';
import { after, before } from '../../platform/clock';
import { rowsOf } from '../../platform/database';
import type { ProviderRefusal } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import type { Ending } from './attempt-ending';
import type { LockedAttempt } from './attempt-rows';

interface Called {
  taskId: string;
  attemptId: string;
  upstream: string;
  model: string | null;
}

export interface Refused extends Called {
  kind: TroubleKind;
  error: string;
  /** What the provider asked for, if it did. */
  retryAfterMs?: number;
  /** An agent said so, and the gateway did not see it. */
  reported: boolean;
}

const firstWaitMs = { passing: 5000, lasting: 60_000 };
const longestStatedWaitMs = 24 * 60 * 60_000;
/** Where no wait is stated the trouble may be one task's alone, which must not idle its queue for long. */
const longestGuessedHoldMs = 60_000;
/** Trouble that has come back stays a finding while the next try is under way, or it would clear and open in turns. */
const nextTryMs = 5 * 60_000;
/** A client gives up soon after its last try. An attempt that fails later than this has failed of something else. */
const blamedForMs = 5 * 60_000;

/** Notes that an open attempt's latest call was refused, and makes its queue's claims wait. */
export async function noteRefusal(tx: Tx, { retryAfterMs, error, ...refused }: Refused): Promise<void> {
  const { db, now } = tx;
  const earlier = await db.providerRefusal.findFirst({
    where: { taskId: refused.taskId, upstream: refused.upstream, shownUntil: { gt: before(now, nextTryMs) } },
  });
  const since = earlier?.since ?? now;
  const passing = isPassing(refused.kind);
  // Waiting as long as the trouble has lasted gives exponential back-off, however often the agent retries.
  const guessedMs = Math.max(firstWaitMs[passing ? 'passing' : 'lasting'], now.getTime() - since.getTime());
  const stated = retryAfterMs !== undefined && retryAfterMs > 0;
  const waitMs = stated
    ? Math.min(retryAfterMs, longestStatedWaitMs)
    : Math.min(guessedMs, limits.retryDelayMs);
  const retryAt = after(now, waitMs);
  const row: Omit<ProviderRefusal, 'queue'> = {
    ...refused,
    error: clip(error),
    since,
    refusedAt: now,
    stated,
    retryAt,
    holdsUntil: stated ? retryAt : after(now, Math.min(waitMs, longestGuessedHoldMs)),
    shownUntil: earlier || !passing ? after(retryAt, nextTryMs) : retryAt,
  };
  await db.$executeRaw`
    INSERT INTO provider_refusal
    SELECT (jsonb_populate_record(r, jsonb_build_object('queue', a.queue))).*
    FROM ${rowsOf('provider_refusal', [row])} r JOIN attempt a ON a.id = r."attemptId" AND a.outcome IS NULL
    ON CONFLICT ("taskId") DO UPDATE SET
      ("attemptId", queue, upstream, model, kind, error, reported, since, "refusedAt", stated, "retryAt", "holdsUntil", "shownUntil")
      = (excluded."attemptId", excluded.queue, excluded.upstream, excluded.model, excluded.kind, excluded.error,
        excluded.reported, excluded.since, excluded."refusedAt", excluded.stated, excluded."retryAt",
        excluded."holdsUntil", excluded."shownUntil")`;
  tx.hint('changed:tasks');
}

/**
 * Notes that the upstream has answered a call that began at `startedAt`. That ends its task's trouble. If the call
 * succeeded, it also ends the finding for the model's other tasks, unless the provider named a later time. Their rows
 * stay, since their attempts may yet fail of what they were refused.
 */
export async function noteAnswer(tx: Tx, called: Called, startedAt: Date, succeeded: boolean): Promise<void> {
  const { taskId, upstream, model } = called;
  const changed = await tx.db.$queryRaw<{ queue: string }[]>`
    WITH own AS (
      DELETE FROM provider_refusal
      WHERE "taskId" = ${taskId} AND upstream = ${upstream} AND "refusedAt" <= ${startedAt}::timestamptz RETURNING queue
    ), others AS (
      UPDATE provider_refusal SET "holdsUntil" = "refusedAt", "shownUntil" = "refusedAt" WHERE "taskId" = ANY(ARRAY(
        SELECT "taskId" FROM provider_refusal
        WHERE ${succeeded}::boolean AND "shownUntil" > ${tx.now}::timestamptz AND "taskId" <> ${taskId}
          AND upstream = ${upstream} AND model IS NOT DISTINCT FROM ${model}::text
          AND "refusedAt" <= ${startedAt}::timestamptz AND (NOT stated OR "retryAt" <= ${tx.now}::timestamptz)
        FOR UPDATE SKIP LOCKED))
      RETURNING queue
    ) SELECT queue FROM own UNION SELECT queue FROM others`;
  for (const { queue } of changed) tx.hint(`queue:${queue}`);
  if (changed.length > 0) tx.hint('changed:tasks');
}

/** Lets these queues claim at once, whatever wait a provider asked for. Returns those that were waiting. */
export async function endHolds(tx: Tx, queues: string[]): Promise<Set<string>> {
  if (queues.length === 0) return new Set();
  const held = await tx.db.$queryRaw<{ queue: string }[]>`
    UPDATE provider_refusal SET "holdsUntil" = ${tx.now}::timestamptz
    WHERE queue = ANY(${queues}::text[]) AND "holdsUntil" > ${tx.now}::timestamptz RETURNING queue`;
  for (const { queue } of held) tx.hint(`queue:${queue}`);
  return new Set(held.map(({ queue }) => queue));
}

/**
 * Turns the endings of attempts whose last call was refused into releases that cost their tasks nothing, and that last
 * until the provider should serve them again.
 */
export async function excuseRefused(tx: Tx, endings: Ending[]): Promise<Ending[]> {
  const mayBeExcused = ({ outcome }: Ending) => ['failed', 'timed_out', 'released'].includes(outcome);
  const taskIds = endings.filter(mayBeExcused).map(({ attempt }) => attempt.task.id);
  if (taskIds.length === 0) return endings;
  const refusals = await tx.db.providerRefusal.findMany({ where: { taskId: { in: taskIds } } });
  const ofAttempt = new Map(refusals.map((refusal) => [refusal.attemptId, refusal]));

  return endings.map((ending): Ending => {
    const refusal = ofAttempt.get(ending.attempt.id);
    if (!refusal || !mayBeExcused(ending)) return ending;
    if (refusal.retryAt < tx.now && after(refusal.refusedAt, blamedForMs) < tx.now) return ending;
    const why = `${nameOfUpstream(refusal)} ${troubleWords[refusal.kind]}: ${refusal.error}`;
    return {
      ...ending,
      outcome: 'released',
      excused: true,
      error: ending.error ? `${why}\n\n${ending.error}` : why,
      // A client may have sat out a guessed wait in its own retries, and its task must still not come straight back.
      retryAfterMs: Math.max(
        ending.retryAfterMs ?? 0,
        refusal.retryAt.getTime() - (refusal.stated ? tx.now : refusal.refusedAt).getTime(),
      ),
      stillRunning: ending.stillRunning || ending.outcome === 'timed_out',
    };
  });
}

export const nameOfUpstream = ({ upstream, reported }: Pick<ProviderRefusal, 'upstream' | 'reported'>) =>
  reported ? `The provider of ${quoted(upstream)}` : `Upstream ${quoted(upstream)}`;

/** Those of these ended attempts that were excused. To report such an attempt as failed only repeats its ending. */
export async function excusedAmong({ db }: Tx, attempts: LockedAttempt[]): Promise<Set<string>> {
  const taskIds = attempts.filter(({ outcome }) => outcome === 'released').map(({ task }) => task.id);
  if (taskIds.length === 0) return new Set();
  const refusals = await db.providerRefusal.findMany({ where: { taskId: { in: taskIds } } });
  return new Set(refusals.map(({ attemptId }) => attemptId));
}
