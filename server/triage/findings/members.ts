import type { MemberKind } from '../../model/target-kind';
import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { lockChains } from './load-chains';
import type { Root } from './rule';
import { diagnoseOpenWork } from './team-diagnosis';

export const memberIdsOf = (root: Root): Record<MemberKind, string[]> => ({
  task: idsOf(root.targets ?? root.tasks),
  signal: idsOf(root.signals ?? []),
  daemon: idsOf(root.daemons ?? []),
  queue: root.queues ?? [],
  brief: [],
});

export async function findRoot(tx: Tx, key: string) {
  return (await diagnoseOpenWork(tx)).roots.find((root) => root.key === key);
}

/** Every target of an action on a finding, as of the caller's transaction. Null if the finding has cleared. */
export async function membersOf(tx: Tx, key: string) {
  // Lock spawn chains first, or a chain could spawn its next task before the action locks its targets.
  if (key.startsWith('crash_loop:')) await lockChains(tx);
  const root = await findRoot(tx, key);
  return root ? { ...memberIdsOf(root), succeedEachOther: root.succeedEachOther } : null;
}
