// Tells failures that belong to some daemons from those that belong to the tasks, or to the whole queue.

/** An attempt that either completed or failed. */
export interface EndedAttempt {
  id: string;
  taskId: string;
  /** Null if it completed. Otherwise `deathFault`, or a key that is the same for like errors. */
  fault: string | null;
  startedAt: number;
  endedAt: number;
  excused: boolean;
  /** A later attempt has completed its task. */
  cured: boolean;
}

/** A daemon of one queue, with its latest runs there, newest first. */
export interface DaemonHistory {
  name: string;
  host: string | null;
  version: string | null;
  active: boolean;
  runs: EndedAttempt[];
}

/** The fault of an attempt whose daemon fell silent. */
export const deathFault = 'death';
/** Stands for every fault, for a daemon on which all work fails, each task in its own way. */
export const anyFault = 'any';

/** How many separate failures in a row it takes. */
const needed = { alike: 5, few: 3, unlike: 8, deaths: 3, deathsOfVersion: 4, inAnyCase: 10 };
/** A run of failures that is likelier than this, at the rate at which the other daemons fail so, is put down to chance. */
const chance = 1e-6;
/** A success this long before the failures began still shows that the queue's work can be done. */
const recentMs = 60 * 60_000;

export interface FaultAttribution {
  /** Every active daemon of the queue fails so, which makes it the queue's trouble. */
  allAlike: boolean;
  /** The daemons that the fault belongs to, with the failures that were their doing. */
  sick: { daemon: DaemonHistory; runs: EndedAttempt[] }[];
  /** How many tasks have failed so on the other daemons, since those last succeeded. */
  unexplained: number;
  /** The daemons most of whose failed tasks have failed alike on a daemon that works. */
  cleared: string[];
}

type Failing = FaultAttribution['sick'][number];

const distinctTasks = (runs: EndedAttempt[]) => new Set(runs.map(({ taskId }) => taskId));

function sinceLastSuccess({ runs }: DaemonHistory): EndedAttempt[] {
  const at = runs.findIndex(({ fault }) => fault === null);
  return at < 0 ? runs : runs.slice(0, at);
}

/** Attempts that ran on one host at one time died one death, and deaths that share a task may be that task's doing. */
function separateDeaths(group: Failing[]): number {
  const deaths: { place: string; runs: EndedAttempt[] }[] = [];
  const all = group.flatMap(({ daemon, runs }) =>
    runs.map((run) => ({ run, place: daemon.host ?? daemon.name })),
  );
  for (const { run, place } of all.sort((a, b) => b.run.endedAt - a.run.endedAt)) {
    const overlaps = (other: EndedAttempt) => run.startedAt < other.endedAt && other.startedAt < run.endedAt;
    const same = deaths.find((death) => death.place === place && death.runs.some(overlaps));
    if (same) same.runs.push(run);
    else deaths.push({ place, runs: [run] });
  }
  const suspected = new Set<string>();
  return deaths.filter(({ runs }) => {
    const tasks = [...distinctTasks(runs.filter(({ cured }) => !cured))];
    if (tasks.some((id) => suspected.has(id))) return false;
    for (const id of tasks) suspected.add(id);
    return true;
  }).length;
}

/**
 * Judges one fault among the daemons of a queue. If the queue is about to pause itself, it is enough that the other
 * daemons have not failed so: they may all be in the middle of long tasks.
 */
export function attributeFault(
  daemons: DaemonHistory[],
  fault: string,
  isAboutToPause: boolean,
): FaultAttribution {
  const matches = (run: EndedAttempt) => run.fault !== null && (fault === anyFault || run.fault === fault);
  const streaks = daemons.map((daemon) => ({ daemon, runs: sinceLastSuccess(daemon).filter(matches) }));
  const others = streaks.flatMap(({ daemon, runs }) => (runs.length === 0 && daemon.active ? daemon : []));
  if (others.length === 0) return { allAlike: true, sick: [], unexplained: 0, cleared: [] };

  // A task that failed so on a daemon that otherwise works has the fault in itself.
  const theirRuns = others.flatMap(({ runs }) => runs);
  const faultyTasks = distinctTasks(theirRuns.filter(matches));
  const failing = streaks
    .map(({ daemon, runs }) => ({ daemon, runs: runs.filter(({ taskId }) => !faultyTasks.has(taskId)) }))
    .filter(({ runs }) => runs.length > 0);
  const cleared = streaks.flatMap(({ daemon, runs }) => {
    const tasks = [...distinctTasks(runs)];
    return tasks.filter((id) => faultyTasks.has(id)).length > tasks.length / 2 ? daemon.name : [];
  });
  const rate = theirRuns.filter(matches).length / Math.max(1, theirRuns.length);
  const lastSuccess = Math.max(...theirRuns.map((run) => (run.fault === null ? run.endedAt : -Infinity)));

  function isSick(group: Failing[], shared?: 'host' | 'version'): boolean {
    const runs = group.flatMap((member) => member.runs);
    const began = Math.min(...runs.map(({ startedAt }) => startedAt));
    if (!isAboutToPause && lastSuccess < began - recentMs) return false;
    const count = fault === deathFault ? separateDeaths(group) : distinctTasks(runs).size;
    if (rate ** count > chance) return false;
    if (fault === deathFault) return count >= (shared === 'version' ? needed.deathsOfVersion : needed.deaths);

    // Failures that all happened at once may be one bad moment of a service that the others were not calling.
    const lasted =
      Math.max(...runs.map((run) => run.startedAt)) >= Math.min(...runs.map((run) => run.endedAt));
    if (!isAboutToPause && !lasted) return false;
    if (fault === anyFault) return count >= Math.max(needed.unlike, 2 * group.length);
    if (shared) return count >= Math.min(needed.inAnyCase, Math.max(needed.alike + 1, 2 * group.length));
    const cured = distinctTasks(runs.filter((run) => run.cured)).size;
    // A quick daemon takes its own retries, and would trip a few tasks before it had failed many.
    const retried = runs.length >= 2 * needed.few;
    return count >= (isAboutToPause || retried || cured >= needed.few - 1 ? needed.few : needed.alike);
  }

  const sick = new Set(failing.filter((member) => isSick([member])));
  for (const shared of ['host', 'version'] as const) {
    const sound = others
      .filter(({ runs }) => isAboutToPause || runs.length > 0)
      .map((daemon) => daemon[shared]);
    const proven = others.filter(({ runs }) => runs.length > 0).map((daemon) => daemon[shared]);
    for (const value of new Set(failing.map(({ daemon }) => daemon[shared]))) {
      if (value === null || proven.includes(value) || sound.every((other) => other === value)) continue;
      const group = failing.filter(({ daemon }) => daemon[shared] === value);
      if (group.length > 1 && isSick(group, shared)) for (const member of group) sick.add(member);
    }
  }
  const unexplained = distinctTasks(failing.flatMap((member) => (sick.has(member) ? [] : member.runs))).size;
  return { allAlike: false, sick: [...sick], unexplained, cleared };
}
