import { fieldsOf } from '../../model/adjustables';
import type { Claim, Given } from '../../model/attempt';
import { limits } from '../../model/limits';
import type { Usage } from '../../model/spend';
import { jsonBytes } from '../../model/text';
import { traceparentOf } from '../../model/traceparent';
import { after } from '../../platform/clock';
import { insertAll } from '../../platform/database';
import type { Daemon } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { fitting } from '../../platform/paging';
import { newSecret, sha256 } from '../../platform/secrets';
import type { Tx } from '../../platform/transaction';
import { runsApart } from '../readers/claimable';
import { byUrl, loadResults } from '../readers/dependency-results';
import { toSignal } from '../readers/signal';
import { toTask } from '../readers/task';
import { usageOfTasks } from '../readers/usage';
import { aboutDaemon, ofDaemon } from '../transitions/daemon-rows';
import { moveTask } from '../transitions/move-task';
import { saveDeliveries } from '../transitions/offer-signals';
import { saveTasks } from '../transitions/task-rows';
import type { CheckedIn } from './check-in';
import { type Contents, loadContents } from './claim-contents';
import { type Claimable, lockClaimable } from './lock-claimable';
import { takeKeys } from './take-keys';

/**
 * Opens an attempt on each of the daemon's next tasks. Where some that it found cannot have their concurrency key, it
 * looks again without those keys, so that they do not take the places of other work. `lockedFirst` is the answer to
 * its first look, where the caller has made that.
 */
export async function claimTasks(
  tx: Tx,
  daemon: CheckedIn,
  limit: number,
  roomBytes: number,
  lockedFirst?: Claimable[],
): Promise<Claim[]> {
  const claims: Claim[] = [];
  const [lockedKeys, fullKeys] = [new Set<string>(), new Set<string>()];
  for (let look = 1, room = roomBytes; ; look++) {
    const wanted = limit - claims.length;
    const locked =
      (look === 1 && lockedFirst) || (await lockClaimable(tx, daemon, wanted, room, [...fullKeys]));
    const firstApart = locked.find(runsApart);
    const found = locked.filter((task) => task === firstApart || !runsApart(task));
    const taken = new Set(await takeKeys(tx, found, lockedKeys));
    claims.push(...(await openAttempts(tx, daemon, [...taken], room)));
    if (taken.size === found.length || locked.length < wanted) return claims;

    for (const task of found) if (task.concurrencyKey && !taken.has(task)) fullKeys.add(task.concurrencyKey);
    room = roomBytes - jsonBytes(claims);
    // Each query's first task is claimed whatever its size, so query again only while the largest claim would fit.
    const isFull = room < 0.75 * roomBytes || lockedKeys.size >= limits.claimedKeys;
    if (isFull || look === limits.claimLooks) return claims;
  }
}

/** It takes a fixed number of statements, however many tasks there are. */
async function openAttempts(tx: Tx, daemon: Daemon, tasks: Claimable[], roomBytes: number): Promise<Claim[]> {
  if (tasks.length === 0) return [];
  const contentsOf = await loadContents(tx, daemon, tasks);
  const usageOf = await usageOfTasks(tx.db, idsOf(tasks.filter((task) => task.attemptCount > 0)));

  const drafts = fitting(
    tasks.map((task) => draft(tx, daemon, task, contentsOf(task), usageOf(task.id))),
    ({ bytes, contents }) => contents.dependencies.reduce((sum, { resultBytes }) => sum + resultBytes, bytes),
    roomBytes,
  );
  const withResult = await loadResults(
    tx.db,
    drafts.flatMap(({ contents }) => contents.dependencies),
    drafts.reduce((room, { bytes }) => room - bytes, roomBytes),
    tx.settings.publicUrl,
  );

  await saveTasks(
    tx,
    drafts.map(({ task }) => task),
  );
  await insertAll(
    tx.db,
    'attempt',
    drafts.map(({ claim, task }) => open(tx, daemon, task, claim)),
  );
  await saveDeliveries(
    tx,
    drafts.flatMap(({ task, contents }) =>
      contents.signals.filter((signal) => !signal.endedAt && signal.toTaskId === task.id),
    ),
  );
  return drafts.map(({ claim, contents }) => ({
    ...claim,
    dependencies: contents.dependencies.map(withResult),
  }));
}

/** Builds a claim without writing it, and measures it without its dependencies' results. */
function draft(tx: Tx, daemon: Daemon, task: Claimable, contents: Contents, usage: Usage) {
  moveTask(tx, task, { state: 'running' });
  task.attemptCount++;
  task.budgetUsed++;
  task.trial = task.failedForGood = false;
  [task.lastDaemon, task.lastHost, task.lastVersion] = [daemon.name, daemon.host, daemon.version];
  task.notBefore = task.stoppingAttemptId = task.stoppingUntil = null;
  const doubtful = contents.dependencies.find((dependency) => dependency.rejectedId);
  task.questioned = doubtful !== undefined;
  task.questionedBy = doubtful?.rejectedId ?? null;

  const attemptId = tx.newId('attempt');
  const claim: Claim = {
    attemptId,
    token: newSecret(attemptId),
    leaseMs: task.leaseMs,
    traceparent: traceparentOf(attemptId),
    task: { ...toTask(task, usage, task.payload), version: task.version + 1 },
    brief: contents.brief,
    dependencies: contents.dependencies.map((dependency) => byUrl(dependency, tx.settings.publicUrl)),
    missingDependencies: contents.missingDependencies,
    children: contents.children,
    waitTimedOut: contents.waitTimedOut,
    feedback: contents.feedback,
    signals: contents.signals.map((signal) => toSignal(signal, tx.now)),
  };
  return { task, contents, claim, bytes: jsonBytes(claim) + 1 };
}

/** Records the claim's event, and returns the attempt's row for the caller to insert. */
function open(tx: Tx, daemon: Daemon, task: Claimable, claim: Claim) {
  const { daemonName, consecutiveFailures, lastError, review, questioned, version } = claim.task;
  const used = {
    briefRevision: claim.brief?.revision ?? null,
    dependencies: claim.dependencies.map(({ id, attemptId }) => ({ id, attemptId })),
    feedbackIds: idsOf(claim.feedback),
  };
  const settings = Object.fromEntries(fieldsOf('task').map((field) => [field, task[field]]));
  const { missingDependencies, children, waitTimedOut } = claim;
  const given: Given = {
    ...used,
    ...(missingDependencies.length > 0 && { missingDependencies }),
    ...(children.length > 0 && { children }),
    ...(waitTimedOut && { waitTimedOut }),
    task: { ...settings, daemonName, consecutiveFailures, lastError, review, questioned, version },
    signals: claim.signals.map(({ payload, reply, ...signal }) => ({ ...signal, hadReply: reply !== null })),
  };
  const { attemptId } = claim;
  const number = task.attemptCount;
  const data = {
    attemptId,
    number,
    daemonId: daemon.id,
    daemon: ofDaemon(daemon),
    signalIds: idsOf(claim.signals),
  };
  tx.record({ kind: 'attempt.claimed', data: { ...data, ...used } }, { task, ...aboutDaemon(daemon) });

  return {
    id: attemptId,
    taskId: task.id,
    number,
    daemonId: daemon.id,
    queue: task.queue,
    tokenHash: sha256(claim.token),
    given,
    startedAt: tx.now,
    leaseMs: task.leaseMs,
    leaseExpiresAt: after(tx.now, task.leaseMs),
    timeoutAt: task.timeoutMs === null ? null : after(tx.now, task.timeoutMs),
  };
}
