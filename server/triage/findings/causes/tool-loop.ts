import { limits } from '../../../model/limits';
import { formatCost, type Usage } from '../../../model/spend';
import { clip, plural } from '../../../model/text';
import { describeLoop } from '../../../model/tool-loop';
import { visibleLine } from '../../../model/visible';
import { quoted, shortLine } from '../../../model/words';
import type { LoopRow } from '../load-agents';
import { cancel } from '../proposals';
import type { Proposal, Root, Rule } from '../rule';
import type { OpenTask } from '../snapshot';

const whileRunning: Proposal[] = [
  { label: 'Advise the agent', on: 'task', action: { type: 'advise' }, needsAnswer: true },
  { label: 'Stop it', on: 'task', action: { type: 'hold' } },
];
const onceStopped: Proposal = {
  label: 'Advise and unblock',
  on: 'task',
  action: { type: 'unblock' },
  needsAnswer: true,
};

/** A finding for each task, since advice is written for one agent's loop. */
export const toolLoop: Rule = ({ loops }, tasks) => {
  if (loops.length === 0) return [];
  const loopOf = new Map(loops.map((row) => [row.taskId, row]));
  return tasks.flatMap((task) => {
    const row = loopOf.get(task.id);
    return row ? describe(task, row) : [];
  });
};

function costOf(usage: Usage): string {
  if (usage.calls === 0) return 'Its cost is unknown, since no model call is recorded for it.';
  const calls = `${plural(usage.calls, 'model call')} and ${plural(usage.inputTokens + usage.outputTokens, 'token')}`;
  return usage.costUsd === null
    ? `The loop has taken ${calls}, at an unknown cost.`
    : `The loop has cost ${formatCost(usage)}, in ${calls}.`;
}

function describe(task: OpenTask, { loop, loopLimit, usage, advice }: LoopRow): Root {
  const running = task.state === 'running';
  const calls = loop.cycle.map(({ call }) => clip(visibleLine(call), limits.nameLength / loop.cycle.length));
  return {
    subject: task.id,
    summary: `${quoted(task.title)} ${running ? 'is going round in circles' : 'was stopped in a loop'}: ${calls.join(', then ')}`,
    evidence: [
      `It ${running ? 'has made' : 'made'} ${describeLoop(loop)}. ${costOf(usage)}`,
      ...loop.cycle.map(
        ({ call, result }) =>
          `“${visibleLine(call)}” gave ${result ? `“${shortLine(result)}”` : 'no output'}.`,
      ),
      advice && `The agent has ${advice.read ? '' : 'not '}read the advice of ${advice.from}.`,
      running &&
        (loopLimit > 0
          ? `It will be stopped at ${loopLimit}.`
          : 'Its loop limit is off, so nothing will stop it.'),
    ],
    since: new Date(loop.sinceMs),
    tasks: [task],
    burnsMoney: running,
    remedies: running ? whileRunning : [onceStopped, cancel([task])],
  };
}
