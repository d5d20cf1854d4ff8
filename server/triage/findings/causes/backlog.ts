import { quoted } from '../../../model/words';
import { addressOf, claimableFor, eligible, isOverdue, isServed } from '../eligibility';
import { hold, startDaemon } from '../proposals';
import { byTask, earliest, type Proposal, type Rule } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { age, agree, named } from '../words';

/** A daemon between two tasks is still busy. Without this the finding would open and clear all day. */
const betweenTasksMs = 10_000;

/** The tasks that keep every daemon that could take this task busy. Null if one of those daemons is free. */
export function occupiedWith(task: OpenTask, snapshot: Snapshot): OpenTask[] | null {
  if (snapshot.dispatcher) {
    // A dispatcher caps its workers per queue and in total, but records neither cap. So any running task may be the
    // reason.
    const alive = snapshot.running.filter((other) => !isOverdue(other, snapshot));
    const inQueue = alive.filter(({ queue }) => queue === task.queue);
    return inQueue.length > 0 ? inQueue : alive.length > 0 ? alive : null;
  }
  const daemons = eligible(task, snapshot);
  const busy = daemons.every(
    ({ name, lastEndedAt }) =>
      snapshot.heldBy.has(name) || (lastEndedAt && snapshot.ageMs(lastEndedAt) < betweenTasksMs),
  );
  return busy ? daemons.flatMap(({ name }) => snapshot.heldBy.get(name) ?? []) : null;
}

const longReady = byTask(
  (task, snapshot) =>
    claimableFor(snapshot.thresholds.backlogMs, task, snapshot) && isServed(task, snapshot)
      ? addressOf(task)
      : undefined,
  (tasks, snapshot) => {
    const [first] = tasks;
    const { queue, daemonName } = first;
    const since = earliest(tasks, ({ dueAt }) => dueAt);
    const held = (occupiedWith(first, snapshot) ?? []).toSorted((a, b) => +a.stateSince - +b.stateSince);
    const unpin: Proposal = {
      label: `Unpin, for any daemon of ${queue}`,
      on: 'task',
      action: { type: 'retarget', to: { queue } },
    };
    const hasOthers = daemonName !== null && eligible({ ...first, daemonName: null }, snapshot).length > 1;
    return {
      summary: `${named(tasks)} ${agree(tasks, 'has', 'have')} waited ${age(snapshot, since)}, because ${daemonName ?? `every daemon of queue ${quoted(queue)}`} is busy`,
      evidence: held
        .slice(0, 3)
        .map(
          ({ title, attempt, stateSince }) =>
            `${attempt?.daemonName} has held ${quoted(title)} for ${age(snapshot, stateSince)}.`,
        ),
      since,
      remedies: [...(hasOthers ? [unpin] : []), hold(tasks)],
      advice: snapshot.source
        ? { text: 'Let its dispatcher run more workers at once.', command: null }
        : {
            text: 'Start another daemon, or raise the concurrency of those that run.',
            command: startDaemon(queue),
          },
    };
  },
);

// Who is busy depends only on a task's address, so it is asked once for each.
export const backlog: Rule = (snapshot, tasks) =>
  longReady(snapshot, tasks).filter(({ tasks: [first] }) => first && occupiedWith(first, snapshot));
