// A task's record of what its attempts have asked to be created, by which a retry is given the same things again.
import type { SiblingTask } from '../../model/task';
import type { Context } from '../../platform/context';
import { rowsOf } from '../../platform/database';
import { keyMismatch } from '../../platform/idempotency-key';
import { sha256 } from '../../platform/secrets';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';

/** A request to create one task or brief. */
export interface Spawn {
  /** A hash of the fields that define the work. */
  digest: string;
  requestKey: string | null;
  key?: string | null | undefined;
}

/** The same for equal values, in whatever order their fields were written. */
export const digestOf = (value: unknown) =>
  sha256(
    JSON.stringify(value, (_, item: unknown) =>
      item && typeof item === 'object' && !Array.isArray(item)
        ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
        : item,
    ),
  );

/** What makes two tasks the same work. Limits and times are left out, since an agent may work them out anew. */
export const workOf = (task: Omit<SiblingTask, 'ref'>) => [
  task.title,
  task.queue,
  task.briefId ?? null,
  task.daemonName ?? null,
  task.key ?? null,
  task.payload ?? null,
  task.labels ?? {},
  task.needsApproval,
  task.dependsOn.toSorted(),
  task.optionalDependsOn.toSorted(),
];

export const requestKeyOf = ({ idempotency }: Context) =>
  idempotency && sha256(`${idempotency.path}\n${idempotency.key}`).slice(0, 32);

/**
 * Loads what earlier attempts spawned and this one has not been given yet. The function returned takes the one that a
 * spawn repeats. Each is given once, so an attempt that asks twice for the same thing has two, as the first attempt did.
 */
export async function loadEarlierSpawns(
  tx: Tx,
  attempt: LockedAttempt | undefined,
): Promise<(spawn: Spawn) => string | undefined> {
  if (!attempt || attempt.number === 1) return () => undefined;
  // A person who runs a task again wants another try at whatever was cancelled by then.
  const earlier = await tx.db.$queryRaw<(Spawn & { id: string })[]>`
    WITH reopened AS (
      SELECT max("createdAt") AS at FROM feedback WHERE "taskId" = ${attempt.task.id} AND kind IN ('rerun', 'start_over'))
    SELECT s."spawnedId" AS id, s.digest, s."requestKey",
      CASE WHEN a.outcome NOT IN ('completed', 'waiting', 'blocked') THEN t.key END AS key
    FROM spawn s JOIN attempt a ON a.id = s."attemptId" LEFT JOIN task t ON t.id = s."spawnedId", reopened
    WHERE s."taskId" = ${attempt.task.id} AND s."attemptId" <> ${attempt.id} AND CASE
      WHEN t.id IS NOT NULL THEN (t.state = 'cancelled' AND t."stateSince" <= reopened.at) IS NOT TRUE
      ELSE (SELECT bool_and((state = 'cancelled' AND "stateSince" <= reopened.at) IS NOT TRUE)
        FROM task WHERE "briefId" = s."spawnedId") END
    ORDER BY s."spawnedId"`;

  return ({ digest, requestKey, key }) => {
    const byRequest = earlier.find((spawn) => requestKey !== null && spawn.requestKey === requestKey);
    // After a crash a key is enough, since a model may word the task differently and the child may have finished.
    const isSameKey = (spawn: Spawn) => Boolean(key) && spawn.key === key;
    if (byRequest && byRequest.digest !== digest && !isSameKey(byRequest)) throw keyMismatch();
    const found = byRequest ?? earlier.find((spawn) => spawn.digest === digest) ?? earlier.find(isSameKey);
    if (found) earlier.splice(earlier.indexOf(found), 1);
    return found?.id;
  };
}

/** Notes that the attempt was given these, whether they are new or not. */
export async function recordSpawns(
  tx: Tx,
  attempt: LockedAttempt | undefined,
  spawns: (Spawn & { id: string })[],
): Promise<void> {
  if (!attempt) return;
  const others = spawns.filter(({ id }) => id !== attempt.task.id);
  const rows = new Map(
    others.map(({ id, digest, requestKey }) => [id, { spawnedId: id, digest, requestKey }]),
  );
  await tx.db.$executeRaw`
    INSERT INTO spawn ("taskId", "attemptId", "spawnedId", digest, "requestKey")
    SELECT ${attempt.task.id}, ${attempt.id}, "spawnedId", digest, "requestKey" FROM ${rowsOf('spawn', [...rows.values()])}
    ON CONFLICT ("taskId", "spawnedId") DO UPDATE
    SET ("attemptId", digest, "requestKey") = (excluded."attemptId", excluded.digest, excluded."requestKey")`;
}
