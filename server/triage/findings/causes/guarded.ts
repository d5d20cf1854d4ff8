import { faultOf, times } from '../../../model/words';
import { byTask, earliest, sum } from '../rule';
import { agree, named } from '../words';

export const guarded = byTask(
  ({ state, external, lastError }, { signature }) =>
    state === 'ready' && external?.guard?.until === null
      ? `${external.guard.reason} ${signature(lastError)}`
      : undefined,
  (tasks) => {
    const [{ external, lastError }] = tasks;
    const refusals = sum(tasks, (task) => task.external?.guard?.refusals ?? 0);
    return {
      summary: `${named(tasks)} ${agree(tasks, 'looks', 'look')} ready, but the dispatcher has refused ${times(refusals)} to start ${agree(tasks, 'it', 'them')}${lastError ? `, after: ${faultOf(lastError)}` : ''}`,
      evidence: [`The guard gives its reason as ${external?.guard?.reason}, and is not passing by itself.`],
      since: earliest(tasks, (task) => new Date(task.external?.guard?.since ?? task.stateSince)),
      remedies: [],
    };
  },
);
