import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { acceptWork, assignToProfile, sendToReview } from '../fixes';
import { factsOf } from '../kanban-task';
import { guardEndMs, judgeStartable } from './startable';
import { oldest, type Task, titled, type JudgementBuilder } from './judgement-builder';

/** The tasks that are ready or in review, in the order in which the dispatcher passes them over. */
export function judgeQueued(builder: JudgementBuilder): void {
  const { board, work } = builder;
  const ready = () => builder.open().filter(({ state }) => state === 'ready');
  const isServed = ({ queue }: Task) => board.dispatcher?.queues.includes(queue);

  const outside = new Map(board.outsideWorkers);
  for (const [queue, tasks] of groupBy(ready(), (task) =>
    outside.has(task.queue) && !builder.mayLoop(task) ? task.queue : undefined,
  ))
    outsideLane(builder, queue, tasks, outside.get(queue) ?? 0);

  const heldForPullRequest = ready().filter((task) => {
    const { guard, pullRequest } = factsOf(task);
    return guard?.reason === 'active_pr' && pullRequest?.intended === false && guardEndMs(task) > +work.now;
  });
  if (heldForPullRequest.length > 0) pullRequestGuard(builder, heldForPullRequest);

  // Any other guard, and an unknown assignee, are for the general rules.
  const startable = ready().filter((task) => isServed(task) && guardEndMs(task) <= +work.now);
  judgeStartable(builder, startable);
}

function outsideLane(builder: JudgementBuilder, queue: string, tasks: Task[], seenAt: number): void {
  const { work, ageMs } = builder;
  const busy = work.tasks.some((task) => task.queue === queue && task.attempt);
  const since = new Date(Math.max(seenAt, +oldest(tasks)));
  if (busy || ageMs(since) <= work.thresholds.backlogMs) {
    for (const task of tasks) builder.fine(task, `It waits for ${queue}, which claims its own tasks.`);
    return;
  }
  builder.stuck(tasks, {
    cause: 'no_daemon',
    subject: `outside ${queue}`,
    summary: `${quoted(queue)} claims its own tasks, and has left ${titled(tasks)} waiting for ${builder.age(since)}`,
    evidence: [
      `It is no profile, so the dispatcher never starts it. It was last at work ${builder.age(seenAt)} ago.`,
    ],
    since,
    fixes: assignToProfile(builder.source, tasks),
    advice: { text: 'Start that worker again, or give its tasks to a profile.', command: null },
  });
}

function pullRequestGuard(builder: JudgementBuilder, tasks: Task[]): void {
  const ids = tasks.map(({ externalId }) => externalId ?? '');
  const [first] = tasks.map((task) => ({ title: task.title, ...factsOf(task).pullRequest }));
  builder.stuck(tasks, {
    cause: 'guarded',
    subject: 'pull request',
    summary: `The dispatcher refuses to start ${titled(tasks)}, because a comment links to a pull request`,
    evidence: [
      `${quoted(first?.title ?? '')} is meant to run, but ${first?.link ?? 'the link'} holds it back until ${first?.until?.replace(/\.\d+/, '') ?? 'a day has passed'}.`,
      'Nothing clears this guard (active_pr), and each new comment with such a link starts its 24 hours again.',
    ],
    since: oldest(tasks),
    fixes: [sendToReview(ids), acceptWork(ids)].map(builder.byHand),
    advice: {
      text: 'If more work is needed first, wait, or create a new task that has the link in its body.',
      command: null,
    },
  });
}
