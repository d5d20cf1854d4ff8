import { isActive } from '../../../model/daemon';
import { anyFault, deathFault } from '../../../model/sickness';
import { duration, plural } from '../../../model/text';
import { faultOf, quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { candidates, claimsFrom, isUnserved } from '../eligibility';
import type { DaemonRow } from '../open-work';
import { unpin } from '../proposals';
import { earliest, type Proposal, type Rule, sum } from '../rule';
import type { Snapshot } from '../snapshot';
import { agree, listed } from '../words';

/** A daemon that keeps dying is lost for much of the time. One that has stayed away for this long has gone. */
const goneMs = 60 * 60_000;

/** A drain is how a person takes a sick daemon out for good, so a drained one is no longer a finding. */
const isAround = (daemon: DaemonRow | undefined, { ageMs }: Snapshot): daemon is DaemonRow =>
  daemon !== undefined && !daemon.stoppedAt && !daemon.drainingSince && ageMs(daemon.lastSeenAt) < goneMs;

/** What the sick daemons have in common, and none of the sound ones has. */
function markOf(sick: DaemonRow[], sound: DaemonRow[]): string {
  const own = (trait: 'host' | 'version') => {
    const [value, other] = new Set(sick.map((daemon) => daemon[trait]));
    const differs = sound.length > 0 && sound.every((daemon) => daemon[trait] !== value);
    return value && other === undefined && differs ? value : undefined;
  };
  const [host, version] = [own('host'), own('version')];
  return `${host ? ` on ${host}` : ''}${version ? ` at version ${version}` : ''}`;
}

export const sickDaemon: Rule = (snapshot, tasks) => {
  const cases = snapshot.sicknesses.flatMap((row) => {
    const daemon = snapshot.daemonByName.get(row.name);
    return isAround(daemon, snapshot) ? { ...row, daemon } : [];
  });
  const unserved = new Set(cases.length > 0 ? tasks.filter((task) => isUnserved(task, snapshot)) : []);

  return [...groupBy(cases, ({ fault }) => fault)].map(([fault, cases]) => {
    const daemons = [...new Set(cases.map(({ daemon }) => daemon))];
    const queues = [...new Set(cases.map(({ queue }) => queue))];
    const sound = snapshot.daemons.filter((daemon) => queues.some((queue) => claimsFrom(daemon, queue)));
    const stranded = [...unserved].filter((task) =>
      cases.some(({ daemon, queue }) => queue === task.queue && candidates(task, snapshot).includes(daemon)),
    );
    for (const task of stranded) unserved.delete(task);

    const names = listed(daemons.map(({ name }) => name));
    const [it, error] = [agree(daemons, 'it', 'them'), faultOf(cases[0].error)];
    const who = `${names}${markOf(daemons, sound)}`;
    const ofQueue = `${agree(queues, 'queue', 'queues')} ${listed(queues.map(quoted))}`;
    const failed = plural(
      sum(cases, ({ taskCount }) => taskCount),
      'task',
    );
    const probeInMs = earliest(cases, ({ probeAt }) => probeAt).getTime() - snapshot.now.getTime();
    const [first] = stranded;
    const canUnpin =
      first &&
      stranded.every(({ queue, daemonName }) => daemonName && queue === first.queue) &&
      sound.some((daemon) => claimsFrom(daemon, first.queue));
    const onDaemons = (verb: string, type: 'resume' | 'drain'): Proposal => ({
      label: `${verb} ${daemons.length > 2 ? plural(daemons.length, 'daemon') : names}`,
      on: 'daemon',
      action: { type },
    });
    return {
      subject: fault,
      summary:
        fault === deathFault
          ? `${who} ${agree(daemons, 'keeps', 'keep')} dying under tasks, which other daemons do not`
          : `${who} ${agree(daemons, 'fails', 'fail')} ${fault === anyFault ? 'every task, unlike other daemons. The latest' : 'task after task, unlike other daemons'}: ${error}`,
      evidence: [
        `After ${failed} in a row, ${names} stopped claiming from ${ofQueue}. The tasks were not charged for it.`,
        sound.length > 0
          ? `The work goes on with ${listed(sound.map(({ name }) => name))}.`
          : `No other daemon is left to serve ${ofQueue}.`,
        stranded.length > 0 && `${plural(stranded.length, 'task')} can run nowhere else.`,
        daemons.some(isActive) &&
          `One task is tried on ${it} ${probeInMs > 0 ? `in ${duration(probeInMs)}` : 'as soon as one is ready'}, and a success lets ${it} back in.`,
      ],
      since: earliest(cases, ({ since }) => since),
      tasks: stranded,
      daemons,
      remedies: [
        ...(canUnpin ? [unpin(first)] : []),
        onDaemons('Resume', 'resume'),
        onDaemons('Drain', 'drain'),
      ],
      advice: {
        text:
          fault === deathFault
            ? `Read the log of the supervisor and of the kernel there, and fix what kills ${it}. Then resume ${it}.`
            : `Fix what the error names there, and then resume or restart ${it}.`,
        command: null,
      },
    };
  });
};
