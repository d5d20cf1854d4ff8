import { formatSetting } from '../../../model/adjustables';
import { duration, plural } from '../../../model/text';
import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { roundUpMs } from '../proposals';
import type { Rule } from '../rule';
import { agree } from '../words';

const lateAttempts = 3;

export const leaseTooShort: Rule = (snapshot, tasks) => {
  if (snapshot.late.length === 0) return [];
  const free = new Set(
    tasks.filter(
      ({ blockCause }) => !blockCause || blockCause === 'breaker' || blockCause === 'attempt_budget',
    ),
  );
  const late = snapshot.late.flatMap((attempt) => {
    const task = snapshot.taskById.get(attempt.taskId);
    return task && free.has(task) ? { ...attempt, task } : [];
  });

  return [...groupBy(late, ({ task }) => JSON.stringify([task.queue, task.leaseMs]))].flatMap(
    ([subject, late]) => {
      const [first] = late;
      // Attempts that all ran at once may have met one hiccup of the network.
      const recurs = late.some(({ startedAt }) => startedAt >= first.endedAt);
      if (late.length < lateAttempts || !recurs) return [];

      const { queue, leaseMs } = first.task;
      const stopped = [...new Set(late.map(({ task }) => task))];
      // The rest of the queue would meet the same lease in their turn.
      const alike = snapshot.tasks.filter((task) => task.queue === queue && task.leaseMs === leaseMs);
      // A daemon that gave up by itself did so before the lease ended, so its silence counts as the whole lease.
      const silentMs = late.reduce(
        (most, attempt) => Math.max(most, +attempt.lateAt - +attempt.leaseExpiresAt + attempt.leaseMs),
        leaseMs,
      );
      const longerMs = roundUpMs(2 * silentMs);
      return {
        subject,
        summary: `${agree(stopped, `The work of ${quoted(first.task.title)}`, `Work in queue ${quoted(queue)}`)} keeps outlasting its lease of ${formatSetting('leaseMs', leaseMs)}, so its results are thrown away`,
        evidence: [
          `${plural(late.length, 'attempt')} in a row reported too late, after up to ${duration(silentMs)} without a heartbeat.`,
          `A lease of ${duration(longerMs)} would be at least twice as long as that.`,
        ],
        since: first.lateAt,
        tasks: stopped,
        targets: alike,
        burnsMoney: true,
        remedies: [
          { label: 'Lengthen the lease', on: 'task', action: { type: 'adjust', leaseMs: longerMs } },
        ],
        advice: {
          text: 'Give new tasks a longer `leaseMs` too, or have the daemon send heartbeats while it works.',
          command: null,
        },
      };
    },
  );
};
