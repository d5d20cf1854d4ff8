import type { TargetKind } from '../../model/target-kind';
import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { diagnose } from './diagnose';
import { lockChains } from './load-chains';
import { loadSnapshots } from './load-snapshots';
import type { Root } from './rule';

export const memberIdsOf = (root: Root): Record<TargetKind, string[]> => ({
  task: idsOf(root.targets ?? root.tasks),
  signal: idsOf(root.signals ?? []),
  daemon: idsOf(root.daemons ?? []),
  queue: root.queues ?? [],
  brief: [],
});

/** Every target of an action on a finding, as of the caller's transaction. Null if the finding has cleared. */
export async function membersOf(tx: Tx, key: string) {
  // Or a chain would have moved on by the time that its tasks are locked.
  if (key.startsWith('crash_loop:')) await lockChains(tx);
  const snapshots = await loadSnapshots(tx.db, tx.settings, tx.now);
  const root = snapshots.flatMap(diagnose).find((root) => root.key === key);
  return root ? { ...memberIdsOf(root), succeedEachOther: root.succeedEachOther } : null;
}
