import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { acceptWork, assignToProfile, sendToReview } from '../fixes';
import { factsOf } from '../kanban-task';
import { type Full, placesOf } from './places';
import { oldest, type Task, titled, type Verdicts } from './verdicts';

/** A task is starved once newer work has gone ahead of it for this many times the backlog's threshold. */
const starvedAfter = 4;

/** The tasks that are ready or in review, in the order in which the dispatcher passes them over. */
export function judgeQueued(verdicts: Verdicts): void {
  const { board, work } = verdicts;
  const ready = () => verdicts.open().filter(({ state }) => state === 'ready');
  const isServed = ({ queue }: Task) => board.dispatcher?.queues.includes(queue);

  const outside = new Map(board.outsideWorkers);
  for (const [queue, tasks] of groupBy(ready(), ({ queue }) => (outside.has(queue) ? queue : undefined)))
    outsideLane(verdicts, queue, tasks, outside.get(queue) ?? 0);

  const heldForPullRequest = ready().filter((task) => {
    const { guard, pullRequest } = factsOf(task);
    return guard?.reason === 'active_pr' && pullRequest?.intended === false && guardEndMs(task) > +work.now;
  });
  if (heldForPullRequest.length > 0) pullRequestGuard(verdicts, heldForPullRequest);

  // A guard, an unknown assignee and a loop that goes on are for the general rules.
  const startable = ready().filter((task) => isServed(task) && guardEndMs(task) <= +work.now);
  judgeStartable(verdicts, startable);
}

function guardEndMs(task: Task): number {
  const until = factsOf(task).guard?.until;
  return until === null ? Infinity : until ? Date.parse(until) : 0;
}

function outsideLane(verdicts: Verdicts, queue: string, tasks: Task[], seenAt: number): void {
  const { work, ageMs } = verdicts;
  const busy = work.tasks.some((task) => task.queue === queue && task.attempt);
  const since = new Date(Math.max(seenAt, +oldest(tasks)));
  if (busy || ageMs(since) <= work.thresholds.backlogMs) {
    for (const task of tasks) verdicts.fine(task, `It waits for ${queue}, which claims its own tasks.`);
    return;
  }
  verdicts.stuck(tasks, {
    cause: 'no_daemon',
    subject: `outside ${queue}`,
    summary: `${quoted(queue)} claims its own tasks, and has left ${titled(tasks)} waiting for ${verdicts.age(since)}`,
    evidence: [
      `It is no profile, so the dispatcher never starts it. It was last at work ${verdicts.age(seenAt)} ago.`,
    ],
    since,
    fixes: assignToProfile(verdicts.source, tasks),
    advice: { text: 'Start that worker again, or give its tasks to a profile.', command: null },
  });
}

function pullRequestGuard(verdicts: Verdicts, tasks: Task[]): void {
  const ids = tasks.map(({ externalId }) => externalId ?? '');
  const [first] = tasks.map((task) => ({ title: task.title, ...factsOf(task).pullRequest }));
  verdicts.stuck(tasks, {
    cause: 'guarded',
    subject: 'pull request',
    summary: `The dispatcher refuses to start ${titled(tasks)}, because a comment links to a pull request`,
    evidence: [
      `${quoted(first?.title ?? '')} is meant to run, but ${first?.link ?? 'the link'} holds it back until ${first?.until?.replace(/\.\d+/, '') ?? 'a day has passed'}.`,
      'Nothing clears this guard (active_pr), and each new comment with such a link starts its 24 hours again.',
    ],
    since: oldest(tasks),
    fixes: [sendToReview(ids), acceptWork(ids)].map(verdicts.byHand),
    advice: {
      text: 'If more work is needed first, wait, or create a new task that has the link in its body.',
      command: null,
    },
  });
}

function judgeStartable(verdicts: Verdicts, tasks: Task[]): void {
  const { work, board, ageMs, graceMs } = verdicts;
  const { backlogMs, crashLoopAttempts } = work.thresholds;
  const places = placesOf(verdicts);
  const seenMs = ageMs(Date.parse(board.dispatcher?.seenAt ?? '') || 0);
  const usualMs = Math.max(0, ...(board.longestRunsMs ?? []).map(([, ms]) => ms));

  function isBacklog(task: Task, { cap, used }: Full): boolean {
    const waitedMs = ageMs(task.stateSince);
    if (waitedMs <= backlogMs) return false;
    if (cap !== undefined && used > cap) return true;
    const overtaken = places.lastStartedCreatedAt > +task.stateSince + starvedAfter * backlogMs;
    // Under a cap that is known and kept, a wait is as intended, and a worker that hangs has its own finding.
    const explained = cap !== undefined || places.certainlyFull;
    return overtaken || (!explained && ageMs(places.freedAt) > Math.max(backlogMs, usualMs));
  }

  const backlog = new Map<Task, Full | undefined>();
  for (const task of tasks) {
    const full = places.whyFull(task);
    const freeMs = ageMs(Math.max(+task.stateSince, places.freedAt, guardEndMs(task)));
    const loops = task.fruitlessAttempts >= crashLoopAttempts;
    if (!full && freeMs > graceMs && seenMs > graceMs) verdicts.unstarted(task);
    else if (loops) continue;
    else if (full ? isBacklog(task, full) : freeMs > Math.max(backlogMs, graceMs)) backlog.set(task, full);
    else if (full) verdicts.fine(task, `Ready, and waiting for a place: ${full.sentence}.`);
    else verdicts.fine(task, "Ready. It starts at the dispatcher's next tick.");
  }
  for (const [subject, some] of groupBy(
    [...backlog.keys()],
    (task) => backlog.get(task)?.sentence.replaceAll(/\d+/g, '') ?? 'room',
  ))
    backlogOf(verdicts, subject, some, backlog.get(some[0]), places.here);
}

function backlogOf(
  verdicts: Verdicts,
  subject: string,
  tasks: Task[],
  full: Full | undefined,
  running: Task[],
): void {
  const since = oldest(tasks);
  const waited = `${titled(tasks)} ${tasks.length === 1 ? 'has' : 'have'} waited ${verdicts.age(since)}`;
  const trouble = { cause: 'backlog', subject, since, fixes: [] } satisfies Partial<
    Parameters<Verdicts['stuck']>[1]
  >;
  if (!full)
    return verdicts.stuck(tasks, {
      ...trouble,
      summary: `${waited}, although the dispatcher runs and has room`,
      evidence: [
        'It starts nothing while the host is short of memory, and reads its caps only when it starts.',
      ],
      advice: { text: "Read the gateway's log, and restart it if its config has changed.", command: null },
    });

  const { setting, cap, used, sentence } = full;
  verdicts.stuck(tasks, {
    ...trouble,
    summary: `${waited} for a place: ${sentence}`,
    evidence: [
      cap !== undefined &&
        used > cap &&
        `That is ${used - cap} over the cap, so nothing starts until ${used - cap + 1} have ended.`,
      cap === used &&
        'Each place that comes free goes to newer work, of a higher priority or on an earlier board.',
      ...running
        .toSorted((a, b) => +a.stateSince - +b.stateSince)
        .slice(0, 3)
        .map(
          ({ queue, title, stateSince }) =>
            `${queue} has held ${quoted(title)} for ${verdicts.age(stateSince)}.`,
        ),
    ],
    advice: {
      text: 'Wait, or hold running tasks that can wait. If the host can bear more, raise the cap and restart the gateway.',
      command: verdicts.hermes('config', 'set', `kanban.${setting}`, String(Math.max(used, cap ?? 0) + 1)),
    },
  });
}
