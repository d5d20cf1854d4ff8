import { isActive, PollAnswer, PollRequest } from '../../model/daemon';
import { ById } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import { commit } from '../../platform/commit';
import type { Context } from '../../platform/context';
import type { Daemon } from '../../platform/generated/client';
import type { Topic } from '../../platform/hints';
import { answerRoomBytes } from '../../platform/paging';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { type Claimant, claimedQueues, sickQueues } from '../readers/claimable';
import { ownDaemon } from '../transitions/daemon-rows';
import { checkIn, recheck } from './check-in';
import { claimProbe } from './claim-probe';
import { claimTasks } from './claim-tasks';
import { deliverSignals } from './deliver-signals';
import { nextWake, type NextWake } from './next-wake';

/** How soon a poll looks again for something that was due, but locked by another transaction. */
const shortestNapMs = 50;

export const poll = verb({
  summary: 'Claim tasks and receive signals, waiting for them if asked to',
  allow: ['daemon'],
  input: ById.extend(PollRequest.shape),
  output: PollAnswer,
  async run(ctx, { id, maxTasks, waitMs }) {
    if (waitMs === 0) return (await look(ctx, id, maxTasks, true)).answer;

    // Only a poll's arrival is a sign of life, so it must end in time for the next to arrive.
    const deadline = performance.now() + Math.min(waitMs, ctx.settings.daemonTimeoutMs / 2);
    const [daemon] = await ctx.db.$queryRaw<(Daemon & Claimant)[]>`
      SELECT *, ${sickQueues} AS "sickIn" FROM daemon d WHERE id = ${id}`;
    const watch = ctx.hints.watch(topicsOf(ownDaemon(ctx.principal, id, daemon), maxTasks));
    let leavesWork = true;
    try {
      for (let first = true; ; first = false) {
        const { answer, news, dueInMs, sickIn } = await look(ctx, id, maxTasks, first);
        leavesWork = dueInMs !== null;
        if (news || sickIn.join() !== daemon?.sickIn.join()) return answer;

        const napMs = Math.max(dueInMs ?? Infinity, shortestNapMs);
        const leftMs = deadline - performance.now();
        const heard = await watch.wait(Math.min(napMs, leftMs), ctx.signal);
        if (ctx.signal.reason) throw ctx.signal.reason;
        if (ctx.signal.aborted || (heard.length === 0 && leftMs <= napMs)) return answer;
      }
    } finally {
      watch.close(leavesWork);
    }
  },
});

/**
 * The hints that wake this poll. A queue's hint wakes only one poll, so a daemon that could not act on it must not
 * listen. The list cannot go out of date, since a change in the daemon's state or sickness ends the poll.
 */
function topicsOf(daemon: Daemon & Claimant, maxTasks: number): Topic[] {
  const queues = isActive({ ...daemon, lostAt: null }) ? daemon.queues : [];
  const claimed = maxTasks > 0 ? claimedQueues({ ...daemon, queues }) : [];
  return [
    `daemon:${daemon.name}`,
    ...queues.map((queue) => `signals:${queue}` as const),
    ...(daemon.storeId ? claimed.map((queue) => `stores:${queue}` as const) : []),
    ...claimed.flatMap((queue) => [`tasks:${queue}`, `queue:${queue}`] as const),
  ];
}

interface Look {
  answer: PollAnswer;
  /** Whether the answer is worth ending a long poll for. */
  news: boolean;
  /** How long until the next task or signal becomes due, if any will. */
  dueInMs: number | null;
  sickIn: string[];
}

/** An empty answer is not saved under an idempotency key: repeating it could do no harm. */
const look = (ctx: Context, id: string, maxTasks: number, first: boolean) =>
  commit(
    ctx,
    async (tx): Promise<Look> => {
      const { daemon, orders } = await (first
        ? checkIn(tx, ctx.principal, id, { maxTasks })
        : recheck(tx, ctx.principal, id));
      const wanted = orders.state === 'active' ? maxTasks : 0;
      const signals = await deliverSignals(tx, daemon, answerRoomBytes / 4);
      const claims = wanted > 0 ? await claim(tx, daemon, wanted, answerRoomBytes - jsonBytes(signals)) : [];
      const { sickIn } = daemon;
      const answer = { ...orders, claims, signals };

      const changed = orders.state !== daemon.toldState;
      if (changed) await tx.db.daemon.update({ where: { id }, data: { toldState: orders.state } });
      if (changed || claims.length + signals.length > 0) return { answer, sickIn, news: true, dueInMs: 0 };
      return { answer, sickIn, ...newsIn(tx, await nextWake(tx, daemon, wanted > 0), orders.exit) };
    },
    ({ answer }) => answer.claims.length + answer.signals.length > 0,
  );

async function claim(tx: Tx, daemon: Daemon & Claimant, wanted: number, roomBytes: number) {
  const probe = await claimProbe(tx, daemon, roomBytes);
  return probe.length > 0 ? probe : claimTasks(tx, daemon, wanted, roomBytes);
}

const newsIn = (tx: Tx, { dueAt, holdsLease }: NextWake, exit: boolean) => ({
  news: exit && !holdsLease,
  dueInMs: dueAt && dueAt.getTime() - tx.now.getTime(),
});
