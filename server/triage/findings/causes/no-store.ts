import { describeStore } from '../../../model/branches';
import { daemonState, isActive, isAlive } from '../../../model/daemon';
import { shellWords } from '../../../model/shell';
import { quoted } from '../../../model/words';
import type { StoreRow } from '../open-work';
import type { Proposal, Root, Some } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { listed } from '../words';

type Absence = Pick<Root, 'summary' | 'remedies' | 'daemons' | 'advice'> & { detail?: string };

/** Why nobody is eligible for tasks that need a branch or a conversation, all in one store. */
export function absenceOfStore(tasks: Some<OpenTask>, store: StoreRow, snapshot: Snapshot): Absence {
  const [{ queue, storeOwnerId, id }] = tasks;
  const isFolder = store.kind === 'folder';
  const what = isFolder ? 'conversation' : storeOwnerId === id ? 'branch' : "dependency's branch";
  const there = snapshot.daemons.filter(({ storeId }) => storeId === store.id);
  const drained = there.filter(
    (daemon) => isAlive(daemon) && !isActive(daemon) && daemon.queues.includes(queue),
  );
  const inOtherQueue = there.find(isActive);
  const other = snapshot.activeDaemons.find(({ queues }) => queues.includes(queue));

  const remedies: Proposal[] = [];
  if (drained.length > 0)
    remedies.push({
      label: `Resume ${listed(drained.map(({ name }) => name))}`,
      on: 'daemon',
      action: { type: 'resume' },
    });
  if (inOtherQueue) remedies.push(retarget(`Re-target to ${inOtherQueue.name}`, inOtherQueue.name));
  else if (other && isFolder)
    remedies.push(retarget(`Run on ${other.name}, in a new conversation`, other.name));
  else if (other) {
    const taskIds = [...new Set(tasks.flatMap((task) => task.storeOwnerId ?? []))].slice(0, 1000);
    const label =
      storeOwnerId === id ? 'Start over on another host' : 'Start the dependency over on another host';
    remedies.push({ label, action: { type: 'start_over', taskIds } });
  }

  const states = there.map(
    (daemon) => `${daemon.name} is ${daemonState(daemon, snapshot.heldBy.has(daemon.name))}`,
  );
  const flags = ['--queue', queue, isFolder ? '--cwd' : '--repo', store.path];
  return {
    summary: `Work needs a ${what} in ${describeStore(store)}, where no daemon serves queue ${quoted(queue)}`,
    detail: states.length > 0 ? `Of the daemons there, ${listed(states)}.` : undefined,
    daemons: drained,
    remedies,
    advice: {
      text: `To go on from what was done, start a daemon on ${store.host ?? 'that host'} as before.`,
      command: `${shellWords(['signalbox', 'daemon', ...flags])} --agent AGENT`,
    },
  };
}

const retarget = (label: string, daemonName: string): Proposal => ({
  label,
  on: 'task',
  action: { type: 'retarget', to: { daemonName } },
});
