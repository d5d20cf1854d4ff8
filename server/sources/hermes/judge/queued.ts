import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { acceptWork, assignToProfile, sendToReview } from '../fixes';
import { factsOf } from '../kanban-task';
import { guardEndMs, judgeStartable } from './startable';
import { oldest, type Task, titled, type Assessment } from './assessment';

/** The tasks that are ready or in review, in the order in which the dispatcher passes them over. */
export function judgeQueued(assessment: Assessment): void {
  const { board, work } = assessment;
  const ready = () => assessment.open().filter(({ state }) => state === 'ready');
  const isServed = ({ queue }: Task) => board.dispatcher?.queues.includes(queue);

  const outside = new Map(board.outsideWorkers);
  for (const [queue, tasks] of groupBy(ready(), (task) =>
    outside.has(task.queue) && !assessment.mayLoop(task) ? task.queue : undefined,
  ))
    outsideLane(assessment, queue, tasks, outside.get(queue) ?? 0);

  const heldForPullRequest = ready().filter((task) => {
    const { guard, pullRequest } = factsOf(task);
    return guard?.reason === 'active_pr' && pullRequest?.intended === false && guardEndMs(task) > +work.now;
  });
  if (heldForPullRequest.length > 0) pullRequestGuard(assessment, heldForPullRequest);

  // Any other guard, and an unknown assignee, are for the general rules.
  const startable = ready().filter((task) => isServed(task) && guardEndMs(task) <= +work.now);
  judgeStartable(assessment, startable);
}

function outsideLane(assessment: Assessment, queue: string, tasks: Task[], seenAt: number): void {
  const { work, ageMs } = assessment;
  const busy = work.tasks.some((task) => task.queue === queue && task.attempt);
  const since = new Date(Math.max(seenAt, +oldest(tasks)));
  if (busy || ageMs(since) <= work.thresholds.backlogMs) {
    for (const task of tasks) assessment.fine(task, `It waits for ${queue}, which claims its own tasks.`);
    return;
  }
  assessment.stuck(tasks, {
    cause: 'no_daemon',
    subject: `outside ${queue}`,
    summary: `${quoted(queue)} claims its own tasks, and has left ${titled(tasks)} waiting for ${assessment.age(since)}`,
    evidence: [
      `It is no profile, so the dispatcher never starts it. It was last at work ${assessment.age(seenAt)} ago.`,
    ],
    since,
    fixes: assignToProfile(assessment.source, tasks),
    advice: { text: 'Start that worker again, or give its tasks to a profile.', command: null },
  });
}

function pullRequestGuard(assessment: Assessment, tasks: Task[]): void {
  const ids = tasks.map(({ externalId }) => externalId ?? '');
  const [first] = tasks.map((task) => ({ title: task.title, ...factsOf(task).pullRequest }));
  assessment.stuck(tasks, {
    cause: 'guarded',
    subject: 'pull request',
    summary: `The dispatcher refuses to start ${titled(tasks)}, because a comment links to a pull request`,
    evidence: [
      `${quoted(first?.title ?? '')} is meant to run, but ${first?.link ?? 'the link'} holds it back until ${first?.until?.replace(/\.\d+/, '') ?? 'a day has passed'}.`,
      'Nothing clears this guard (active_pr), and each new comment with such a link starts its 24 hours again.',
    ],
    since: oldest(tasks),
    fixes: [sendToReview(ids), acceptWork(ids)].map(assessment.byHand),
    advice: {
      text: 'If more work is needed first, wait, or create a new task that has the link in its body.',
      command: null,
    },
  });
}
