import { plural } from '../../../model/text';
import { quoted } from '../../../model/words';
import { addressOf, claimableFor, eligible, isOverdue, isServed } from '../eligibility';
import { hold, startDaemon, unpin } from '../proposals';
import { byTask, earliest, type Rule, sum } from '../rule';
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

const flowsOf = (task: OpenTask, { flows }: Snapshot) =>
  flows.filter(({ queue, daemonName }) => queue === task.queue && daemonName === task.daemonName);

/** New work may outnumber finished work by this much, since both vary. */
const steadyRatio = 1.25;

/**
 * Whether the tasks at this one's address are being worked off: they shrink, or the line moves and holds its length.
 * It is enough to shrink in one half of the window, so that a second batch does not count as steady growth.
 */
function isWorkedOff(oldest: OpenTask, snapshot: Snapshot): boolean {
  const flows = flowsOf(oldest, snapshot);
  const lineMoves = flows.some(({ oldestId }) => oldestId !== null && oldestId < oldest.id);
  // Finishing one more task than arrived is not shrinking: it may have been running when the window began.
  const slack = (added: number) => (added > 0 ? Math.max(1, added * (steadyRatio - 1)) : 0);
  return flows.some(({ added, finished }) =>
    lineMoves ? finished > 0 && added <= finished * steadyRatio : finished > added + slack(added),
  );
}

function describeFlow(task: OpenTask, snapshot: Snapshot): string[] {
  const flows = flowsOf(task, snapshot);
  const [finished, [first, ...rest]] = [sum(flows, (flow) => flow.finished), flows];
  if (!first || finished === 0) return [];
  const window = age(
    snapshot,
    earliest([first, ...rest], ({ since }) => since),
  );
  const grows = sum(flows, ({ added }) => added) > finished * steadyRatio;
  return [
    `${plural(finished, 'task')} finished in the last ${window}, but ${grows ? 'more than that came in' : 'newer ones keep going first'}.`,
  ];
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
    const hasOthers = daemonName !== null && eligible({ ...first, daemonName: null }, snapshot).length > 1;
    return {
      summary: `${named(tasks)} ${agree(tasks, 'has', 'have')} waited ${age(snapshot, since)}, because ${daemonName ?? `every daemon of queue ${quoted(queue)}`} is busy`,
      evidence: [
        ...describeFlow(first, snapshot),
        ...held
          .slice(0, 3)
          .map(
            ({ title, attempt, stateSince }) =>
              `${attempt?.daemonName} has held ${quoted(title)} for ${age(snapshot, stateSince)}.`,
          ),
      ],
      since,
      remedies: [...(hasOthers ? [unpin(first)] : []), hold(tasks)],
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
  longReady(snapshot, tasks).filter(
    ({ tasks: [first] }) => first && occupiedWith(first, snapshot) && !isWorkedOff(first, snapshot),
  );
