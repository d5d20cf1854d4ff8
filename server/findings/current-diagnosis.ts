import type { Finding } from '../model/finding';
import type { Clock } from '../platform/clock';
import type { Services } from '../platform/context';
import type { Db } from '../platform/database';
import { diagnose } from './diagnose';
import { groupBy } from './group-by';
import { loadLastAttempts } from './load-attempts';
import { loadSnapshots } from './load-snapshots';
import { shownAttempts } from './open-work';
import { rank, type Ranked } from './rank';
import { sharedRun } from './shared-run';
import type { Snapshot } from './snapshot';
import { toFinding } from './to-finding';

export interface Diagnosis {
  snapshots: Snapshot[];
  roots: Ranked[];
}

/** A server has one clock, which outlasts the context of each call. */
const runs = new WeakMap<Clock, () => Promise<Diagnosis>>();

/** The state of all open work, read after this call began. */
export function currentDiagnosis({ db, clock, settings }: Services): Promise<Diagnosis> {
  const run =
    runs.get(clock) ??
    sharedRun(async () => {
      const snapshots = await db.$transaction((tx) => loadSnapshots(tx, settings, clock.now()), {
        isolationLevel: 'RepeatableRead',
      });
      return { snapshots, roots: rank(snapshots.flatMap(diagnose)) };
    });
  runs.set(clock, run);
  return run();
}

/** History is read only here, for the findings that will be shown. */
export async function toFindings(db: Db, roots: Ranked[]): Promise<Finding[]> {
  const tried = roots.flatMap(({ tasks: [first] }) => (first?.attemptCount ? first.id : []));
  const attemptsOf = groupBy(await loadLastAttempts(db, tried, shownAttempts), ({ taskId }) => taskId);
  return roots.map((root) => toFinding(root, attemptsOf.get(root.tasks[0]?.id ?? '') ?? []));
}
