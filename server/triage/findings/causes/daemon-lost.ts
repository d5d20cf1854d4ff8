import { daemonState } from '../../../model/daemon';
import { limits } from '../../../model/limits';
import { pokeKind } from '../../../model/signal';
import { plural } from '../../../model/text';
import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { claimsFrom } from '../eligibility';
import type { DaemonRow, SignalRow } from '../open-work';
import { earliest, type Proposal, type Rule } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { ago, agree, inheritedDrains, listed } from '../words';

interface Loss {
  daemon: DaemonRow;
  pinned: OpenTask[];
  signals: SignalRow[];
}

export const isLost = (daemon: DaemonRow | undefined) => daemon && daemonState(daemon, false) === 'lost';

export const daemonLost: Rule = (snapshot, tasks) => {
  const lost = snapshot.daemons.filter(isLost);
  if (lost.length === 0) return [];
  const free = new Set(tasks);
  const pinnedTo = groupBy(snapshot.tasks, (task) => (task.blockCause === 'hold' ? null : task.daemonName));
  // Pokes are left out, because a re-target does not move them.
  const signalsTo = groupBy(snapshot.signals, ({ kind, daemonName }) =>
    kind === pokeKind ? null : daemonName,
  );
  const losses = lost
    .map((daemon) => ({
      daemon,
      pinned: pinnedTo.get(daemon.name) ?? [],
      signals: signalsTo.get(daemon.name) ?? [],
    }))
    .filter(({ pinned, signals }) => pinned.length + signals.length > 0);

  const byHost = groupBy(losses, ({ daemon }) => (daemon.host ? `host ${daemon.host}` : daemon.name));
  return [...byHost].map(([subject, losses]) => {
    const daemons = losses.map(({ daemon }) => daemon);
    const pinned = losses.flatMap((loss) => loss.pinned);
    const signals = losses.flatMap((loss) => loss.signals);
    const waiters = signals.flatMap((signal) => snapshot.waitersOf.get(signal) ?? []);
    const { name, host } = losses[0].daemon;
    const who = daemons.length === 1 ? name : plural(daemons.length, 'daemon');
    const held = [
      ...(pinned.length > 0 ? [plural(pinned.length, 'pinned task')] : []),
      ...(signals.length > 0 ? [plural(signals.length, 'signal')] : []),
    ];
    const since = earliest(losses, ({ daemon }) => daemon.lastSeenAt);
    const { remedies, standIns } = moves(losses, snapshot);
    const drains = inheritedDrains(daemons);
    return {
      subject,
      summary: `${who}${host ? ` on ${host}` : ''} ${agree(daemons, 'is lost and holds', 'are lost and hold')} ${listed(held)}`,
      evidence: [
        `${listed(daemons.map(({ name }) => name))} ${agree(daemons, 'was', 'were')} last seen ${ago(snapshot, since)}.`,
        drains,
        standIns.length > 0
          ? `${listed(standIns)} ${agree(standIns, 'serves', 'serve')} the same queue.`
          : 'No active daemon serves the same queue.',
        waiters.length > 0 && `${plural(waiters.length, 'task waits', 'tasks wait')} for an acknowledgement.`,
      ],
      since,
      tasks: [...new Set([...pinned.filter(({ state }) => state !== 'waiting'), ...waiters])].filter((task) =>
        free.has(task),
      ),
      targets: pinned,
      signals,
      daemons,
      remedies,
      advice: {
        text: `Or start ${agree(daemons, 'it', 'them')} again${drains ? ' and end the drain' : ''}: a daemon of the same name takes up the work.`,
        command: null,
      },
    };
  });
};

/**
 * The fewest re-targets that cover every lost daemon. If no daemon can stand in for one, its tasks go back to their
 * queue.
 */
function moves(losses: Loss[], { activeDaemons, heldBy }: Snapshot) {
  const load = ({ name }: DaemonRow) => heldBy.get(name)?.length ?? 0;
  const options = activeDaemons
    .toSorted((a, b) => load(a) - load(b))
    .map((live) => ({ name: live.name, covers: losses.filter((loss) => canStandIn(live, loss)) }))
    .sort((a, b) => b.covers.length - a.covers.length);

  const destinations = groupBy(losses, (loss) => {
    const daemonName = options.find(({ covers }) => covers.includes(loss))?.name;
    const queue = loss.pinned[0]?.queue ?? loss.daemon.queues[0];
    // Tasks of several queues cannot all go back to one.
    if (!daemonName && (!queue || loss.pinned.some((task) => task.queue !== queue))) return undefined;
    return JSON.stringify(daemonName ? { daemonName } : { queue });
  });

  const standIns: string[] = [];
  const remedies = [...destinations].map(([address, moved]): Proposal => {
    const to = JSON.parse(address) as { daemonName: string } | { queue: string };
    if ('daemonName' in to) standIns.push(to.daemonName);
    const place = 'daemonName' in to ? to.daemonName : `queue ${quoted(to.queue)}`;
    if (moved.length === losses.length)
      return { label: `Re-target to ${place}`, on: 'daemon', action: { type: 'retarget', to } };
    const daemons = moved.map(({ daemon }) => daemon).slice(0, limits.batchItems);
    return {
      label: `Re-target ${listed(daemons.map(({ name }) => name))} to ${place}`,
      action: { type: 'retarget', daemonIds: daemons.map(({ id }) => id), to },
    };
  });
  return { remedies, standIns };
}

const canStandIn = (live: DaemonRow, { daemon, pinned }: Loss) =>
  pinned.length > 0
    ? pinned.every(({ queue }) => claimsFrom(live, queue))
    : daemon.queues.some((queue) => claimsFrom(live, queue));
