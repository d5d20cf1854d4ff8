import { plural } from '../../../model/text';
import { shortLine } from '../../../model/words';
import { hold, unblock } from '../proposals';
import { byTask, earliest } from '../rule';
import type { OpenTask } from '../snapshot';
import { agree, named } from '../words';

const falseDuplicates = ({ rollbacks }: OpenTask) => rollbacks.filter(({ falseDuplicate }) => falseDuplicate);

/** A person has already parked it, or unblocked it for a fresh try. */
const isDealtWith = ({ sourceId, blockCause, budgetUsed, state }: OpenTask) =>
  !sourceId && (blockCause === 'hold' || (budgetUsed === 0 && (state === 'ready' || state === 'waiting')));

export const rollbackSpiral = byTask(
  (task) =>
    task.rollbacks.length > 0 && falseDuplicates(task).length > 0 && !isDealtWith(task)
      ? `${task.state === 'blocked' ? 'blocked' : 'moving'} in ${task.queue}`
      : undefined,
  (tasks) => {
    const refused = tasks.flatMap(falseDuplicates);
    const cause = tasks[0].rollbacks.find(({ cause }) => cause !== 'duplicate');
    return {
      summary: `${named(tasks)} ${agree(tasks, 'was', 'were')} refused ${plural(refused.length, 'call as a duplicate', 'calls as duplicates')} of work that had been rolled back`,
      evidence: [
        cause && `The turn that ran it first was discarded: ${shortLine(cause.detail)}`,
        `Refused: ${shortLine(refused[0]?.detail ?? '')}`,
      ],
      since: earliest(tasks, (task) => falseDuplicates(task)[0]?.at ?? task.stateSince),
      burnsMoney: true,
      remedies: tasks[0].state === 'blocked' ? unblock(tasks) : [hold(tasks)],
      advice: {
        text: "The fault is in the agent: it must count a call's key only once the turn has committed.",
        command: null,
      },
    };
  },
);
