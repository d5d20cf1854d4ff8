import { isActive, PollAnswer, PollRequest } from '../../model/daemon';
import { ById } from '../../model/fields';
import type { Context } from '../../platform/context';
import type { Daemon } from '../../platform/generated/client';
import type { Topic, Watch } from '../../platform/hints';
import { verb } from '../../platform/verb';
import { type Claimant, claimedQueues } from '../readers/claimable';
import { look } from './look';

/** How soon a poll looks again for something that was due, but locked by another transaction. */
const shortestNapMs = 50;

export const poll = verb({
  summary: 'Claim tasks and receive signals, waiting for them if asked to',
  allow: ['daemon'],
  input: ById.extend(PollRequest.shape),
  output: PollAnswer,
  run: async (ctx, { id, maxTasks, waitMs }) =>
    waitMs === 0
      ? (await look(ctx, { id, maxTasks, isFirst: true })).answer
      : longPoll(ctx, id, maxTasks, waitMs),
});

async function longPoll(ctx: Context, id: string, maxTasks: number, waitMs: number): Promise<PollAnswer> {
  // Only a poll's arrival is a sign of life, so it must end in time for the next to arrive.
  const deadline = performance.now() + Math.min(waitMs, ctx.settings.daemonTimeoutMs / 2);
  let listening: { watch: Watch; topics: Topic[]; sickIn: string[] } | undefined;
  function onDaemon(daemon: Daemon & Claimant): void {
    if (listening) return;
    const topics = topicsOf(daemon, maxTasks);
    listening = { watch: ctx.hints.watch(topics), topics, sickIn: daemon.sickIn };
  }

  // A poll that leaves may have been the only one to know of some work, or of when it is due. It then wakes another.
  const leaves = { tasks: true, signals: false };
  try {
    for (let isFirst = true; ; isFirst = false) {
      const { answer, wait } = await look(ctx, { id, maxTasks, isFirst, onDaemon });
      leaves.tasks = wait?.dueInMs !== null;
      leaves.signals = wait ? leaves.tasks : leaves.signals || answer.signals.length > 0;
      if (!wait || wait.sickIn.join() !== listening?.sickIn.join()) return answer;

      const napMs = Math.max(wait.dueInMs ?? Infinity, shortestNapMs);
      const leftMs = deadline - performance.now();
      const heard = await listening.watch.wait(Math.min(napMs, leftMs), ctx.signal);
      leaves.signals ||= heard.some((topic) => !isOfTasks(topic));
      if (ctx.signal.reason) throw ctx.signal.reason;
      if (ctx.signal.aborted || (heard.length === 0 && leftMs <= napMs)) return answer;
    }
  } finally {
    listening?.watch.close(
      listening.topics.filter((topic) => (isOfTasks(topic) ? leaves.tasks : leaves.signals)),
    );
  }
}

const isOfTasks = (topic: Topic) => topic.startsWith('tasks:');

/**
 * The hints that wake this poll. A queue's hint wakes only one poll, so a daemon that could not act on it must not
 * listen. The list cannot go out of date, since a change in the daemon's state or sickness ends the poll.
 */
function topicsOf(daemon: Daemon & Claimant, maxTasks: number): Topic[] {
  const queues = isActive(daemon) ? daemon.queues : [];
  const claimed = maxTasks > 0 ? claimedQueues({ ...daemon, queues }) : [];
  return [
    `daemon:${daemon.name}`,
    ...queues.map((queue) => `signals:${queue}` as const),
    ...(daemon.storeId ? claimed.map((queue) => `stores:${queue}` as const) : []),
    ...claimed.flatMap((queue) => [`tasks:${queue}`, `queue:${queue}`] as const),
  ];
}
