import type { Outcome } from '../../model/attempt';
import { errorSignature } from '../../model/error-signature';
import { clip } from '../../model/text';
import type { Queue } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import type { LockedAttempt } from './attempt-rows';
import { lockQueues, saveQueue, setPause } from './queue-rows';

interface Report {
  attempt: LockedAttempt;
  outcome: Outcome;
  error?: string;
}

/** Expired leases do not count: they mean that a daemon died, and pausing its queue would idle the healthy ones too. */
const isFault = ({ outcome }: Report) => outcome === 'failed' || outcome === 'timed_out';

/** Pauses a queue once enough different tasks in a row have failed with one error. */
export async function feedQueueBreakers(tx: Tx, reports: Report[]): Promise<void> {
  if (tx.settings.queueFailureLimit === 0) return;
  const counted = reports.filter((report) => isFault(report) || report.outcome === 'completed');
  const byQueue = groupBy(counted, (report) => report.attempt.queue);
  const failing = [...byQueue.keys()].filter((name) => byQueue.get(name)?.some(isFault));
  const healthy = [...byQueue.keys()].filter((name) => !failing.includes(name));

  if (healthy.length > 0) {
    await tx.db.$executeRaw`
      UPDATE queue SET "streakTaskIds" = '{}', "streakError" = NULL
      WHERE name = ANY(${healthy}::text[]) AND "streakError" IS NOT NULL`;
  }
  for (const queue of await lockQueues(tx, failing)) {
    if (!queue.pausedAt) await count(tx, queue, byQueue.get(queue.name) ?? []);
  }
}

async function count(tx: Tx, queue: Queue, reports: Report[]): Promise<void> {
  for (const report of reports) {
    const { attempt, error = '' } = report;
    const signature = isFault(report) ? errorSignature(error) : null;
    const before = signature === queue.streakError ? queue.streakTaskIds : [];
    queue.streakTaskIds = signature === null ? [] : [...new Set([...before, attempt.task.id])];
    queue.streakError = signature;

    const taskCount = queue.streakTaskIds.length;
    if (taskCount < tx.settings.queueFailureLimit) continue;
    const data = { queue: queue.name, error: clip(error), taskCount };
    tx.record({ kind: 'queue.paused', data }, { task: attempt.task, actor: 'signalbox' });
    return setPause(tx, queue, { pausedAt: tx.now, pauseCause: 'breaker', pauseReason: data.error });
  }
  await saveQueue(tx, queue);
}
