import type { TargetKind } from '../../model/action';
import type { Db } from '../../platform/database';
import { diagnose } from './diagnose';
import { loadSnapshots } from './load-snapshots';
import type { FindingSettings } from './snapshot';

/** Every target of an action on a finding, as of the caller's transaction. Null if the finding has cleared. */
export async function membersOf(
  db: Db,
  settings: FindingSettings,
  now: Date,
  key: string,
): Promise<Record<TargetKind, string[]> | null> {
  const root = (await loadSnapshots(db, settings, now)).flatMap(diagnose).find((root) => root.key === key);
  if (!root) return null;
  const ids = (members: { id: string }[] = []) => members.map(({ id }) => id);
  return {
    task: ids(root.targets ?? root.tasks),
    signal: ids(root.signals),
    daemon: ids(root.daemons),
    queue: root.queues ?? [],
  };
}
