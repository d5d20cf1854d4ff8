import { plural } from '../../../model/text';
import { addressOf, claimableFor, eligible } from '../eligibility';
import type { DaemonRow } from '../open-work';
import { startDaemon, unpin } from '../proposals';
import { byTask, earliest, type Proposal } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { age, ago, agree, listed, named } from '../words';

const holding = ({ name }: DaemonRow, { heldBy }: Snapshot) => heldBy.get(name)?.length ?? 0;

/** Whether the daemon has had a free place for a good while, and has not asked for work to fill it. */
function hasStoppedAsking(daemon: DaemonRow, snapshot: Snapshot): boolean {
  const { askedAt, capacity, createdAt, lastEndedAt, lastSeenAt } = daemon;
  const { ageMs, thresholds, resumedAt, reroutedAt } = snapshot;
  const quietMs = Math.min(
    ...[askedAt, createdAt, lastEndedAt, resumedAt].flatMap((time) => (time ? ageMs(time) : [])),
  );
  // One that has not been heard from since it last asked is not alive, but about to be marked lost.
  // One that has never asked may only just have been given work, and has until its next call to do so.
  const heardSince = askedAt
    ? lastSeenAt > askedAt
    : lastSeenAt > createdAt && lastSeenAt > (reroutedAt ?? createdAt);
  return holding(daemon, snapshot) < (capacity ?? 1) && quietMs > thresholds.noDaemonMs && heardSince;
}

const idlers = (task: OpenTask, snapshot: Snapshot) =>
  eligible(task, snapshot).filter((daemon) => hasStoppedAsking(daemon, snapshot));

export const notClaiming: typeof passedOver = (snapshot, tasks) =>
  passedOver(snapshot, tasks).filter(({ daemons = [] }) => daemons.length > 0);

const passedOver = byTask(
  (task, snapshot) =>
    !snapshot.source && claimableFor(snapshot.thresholds.noDaemonMs, task, snapshot)
      ? addressOf(task)
      : undefined,
  (tasks, snapshot) => {
    const [first] = tasks;
    const daemons = idlers(first, snapshot);
    const names = listed(daemons.map(({ name }) => name));
    const since = earliest(tasks, ({ dueAt }) => dueAt);
    const others = eligible({ ...first, daemonName: null }, snapshot).filter(
      (daemon) => !hasStoppedAsking(daemon, snapshot),
    );
    // Propose a restart, not a poke: an order to exit reaches a daemon by heartbeat too, and a poke only by poll.
    const restart: Proposal = {
      label: `Restart ${names}`,
      on: 'daemon',
      action: { type: 'drain', restart: true },
    };
    return {
      summary: `${names} ${agree(daemons, 'is alive and has room, but has', 'are alive and have room, but have')} stopped asking for work, while ${named(tasks)} ${agree(tasks, 'has', 'have')} waited ${age(snapshot, since)}`,
      evidence: daemons.slice(0, 3).map((daemon) => {
        const asked = daemon.askedAt
          ? `last asked for a task ${ago(snapshot, daemon.askedAt)}`
          : 'has never asked for a task';
        const held = holding(daemon, snapshot);
        return `${daemon.name} ${asked}, was last heard from ${ago(snapshot, daemon.lastSeenAt)}, and holds ${held > 0 ? `${plural(held, 'task')} of a possible ${daemon.capacity}` : 'nothing'}.`;
      }),
      since,
      daemons,
      remedies: [...(first.daemonName && others.length > 0 ? [unpin(first)] : []), restart],
      advice: {
        text: 'A restart tells it to exit, for its supervisor to start it again. If it has none, or does not obey, start it yourself.',
        command: startDaemon(first.queue, daemons[0]?.name),
      },
    };
  },
);
