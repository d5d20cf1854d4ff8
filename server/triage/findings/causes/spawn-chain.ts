import { loopingChainLength } from '../../../model/chain';
import { plural } from '../../../model/text';
import { quoted, shortLine } from '../../../model/words';
import { byTask, earliest } from '../rule';

/** Each task of such a chain succeeds, so neither the breaker nor an attempt budget ever sees it. */
export const spawnChain = byTask(
  ({ chain, state, queue }) =>
    chain && state !== 'blocked' ? `spawning ${queue} ${chain.digest}` : undefined,
  (tasks) => {
    const [{ title, queue, chain }] = tasks;
    const length = Math.max(...tasks.map(({ chain }) => chain?.length ?? 0));
    const chains = new Set(tasks.map(({ rootId }) => rootId)).size;
    return {
      summary: `${quoted(title)} is in a loop: ${plural(length, 'task')} in a row have each spawned their like`,
      evidence: [
        `The last ${loopingChainLength} all returned ${shortLine(chain?.result ?? '')}`,
        chains > 1 && `${plural(chains, 'chain')} in queue ${quoted(queue)} do the same.`,
      ],
      since: earliest(tasks, (task) => task.chain?.since ?? task.stateSince),
      burnsMoney: true,
      succeedEachOther: true,
      remedies: [
        { label: chains > 1 ? 'End the chains' : 'End the chain', on: 'task', action: { type: 'cancel' } },
        { label: chains > 1 ? 'Hold the chains' : 'Hold the chain', on: 'task', action: { type: 'hold' } },
      ],
    };
  },
);
