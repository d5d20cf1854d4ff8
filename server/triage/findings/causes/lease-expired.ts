import { addressOf, isOverdue } from '../eligibility';
import { requeue } from '../proposals';
import { byTask, earliest } from '../rule';
import { age, agree, named } from '../words';
import { lastProgress } from './no-progress';

export const leaseExpired = byTask(
  (task, snapshot) =>
    isOverdue(task, snapshot)
      ? `${task.attempt?.host ?? task.attempt?.daemonName} ${addressOf(task)}`
      : undefined,
  (tasks, snapshot) => {
    const [first] = tasks;
    const since = earliest(tasks, ({ attempt, stateSince }) => attempt?.leaseExpiresAt ?? stateSince);
    const place = first.attempt?.host ?? first.attempt?.daemonName;
    return {
      summary: `${named(tasks)} still ${agree(tasks, 'shows', 'show')} as running${place ? ` on ${place}` : ''}, ${age(snapshot, since)} after ${agree(tasks, 'its', 'the first')} lease ran out`,
      evidence: [
        lastProgress(first, snapshot),
        !snapshot.source &&
          'Its daemon has stopped heartbeating. The next sweep ends the attempt as a failure.',
      ],
      since,
      remedies: [requeue(first)],
    };
  },
);
