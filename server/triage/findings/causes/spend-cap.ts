import { type Cap, describeReached } from '../../../engine/readers/caps';
import { modelWithoutPrice } from '../../../engine/spend/caps';
import { cannotBeKept } from '../../../engine/spend/uncounted-calls';
import type { ActionDraft } from '../../../model/action';
import { formatCost, leftOf, tokensOf } from '../../../model/spend';
import { duration, plural } from '../../../model/text';
import { cancel, unblock } from '../proposals';
import { byTask, type Proposal, type Rule } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { agree, named } from '../words';

function capOf(task: OpenTask, { reachedCaps }: Snapshot): Cap | undefined {
  if (task.blockCause === 'spend_cap') return reachedCaps.ofTask.get(task.id);
  return task.obstacle?.name === 'daily_cap' ? reachedCaps.ofQueue.get(task.queue) : undefined;
}

/** About twice what has been used, as a round number. */
function raised(used: number, fromNothing: number): number {
  if (used === 0) return fromNothing;
  const step = 10 ** Math.floor(Math.log10(2 * used));
  return Number((Math.ceil((2 * used) / step) * step).toPrecision(2));
}

function raise(cap: Cap): Proposal {
  const { kind, id, usage } = cap;
  const left = leftOf(cap);
  const costUsd = (left.costUsd ?? 1) <= 0 ? raised(usage.costUsd ?? 0, 1) : undefined;
  const tokens = (left.tokens ?? 1) <= 0 ? raised(tokensOf(usage), 1e6) : undefined;
  const changes: Record<Cap['kind'], Partial<ActionDraft>> = {
    task: { taskIds: [id], maxCostUsd: costUsd, maxTokens: tokens },
    brief: { briefIds: [id], maxCostUsd: costUsd, maxTokens: tokens },
    queue: { queues: [id], maxDailyCostUsd: costUsd, maxDailyTokens: tokens },
  };
  return { label: 'Raise the cap', action: { type: 'adjust', ...changes[kind] } };
}

const atCap = byTask(
  (task, snapshot) => {
    const cap = capOf(task, snapshot);
    return cap && `${cap.kind} ${cap.id}`;
  },
  (tasks, snapshot) => {
    const [first] = tasks;
    const cap = capOf(first, snapshot) as Cap;
    const { usage } = cap;
    const until = first.obstacle?.until;
    const isOnlyOwner = tasks.length === 1 && first.id === cap.id;
    return {
      summary: describeReached(cap).replace(/\.$/, ''),
      evidence: [
        `${plural(usage.calls, 'model call')} used ${plural(tokensOf(usage), 'token')}. Their cost is ${formatCost(usage)}.`,
        until
          ? `Nothing is claimed from it for another ${duration(Date.parse(until) - snapshot.now.getTime())}, until midnight UTC.`
          : !isOnlyOwner && `${named(tasks)} ${agree(tasks, 'is', 'are')} blocked, with no failure counted.`,
      ],
      ...(cap.kind === 'queue' && { since: snapshot.reachedCaps.lastCallAt.get(cap.id), queues: [cap.id] }),
      remedies: cap.kind === 'queue' ? [raise(cap)] : [raise(cap), cancel(tasks)],
      advice: {
        text: 'Before you raise it, see in Spend and in the trace whether the money bought progress.',
        command: null,
      },
    };
  },
);

function whatHelps(reason: string): string | false {
  if (modelWithoutPrice(reason))
    return 'Give the model a price in Settings, under Prices, and the work goes on. Unblocking alone does not help.';
  return (
    reason.endsWith(cannotBeKept) &&
    'See in the trace whether the agent hangs up or the upstream is at fault. Mend that and unblock, or take the cap away.'
  );
}

/** Blocked by a cap that is not reached: it could not be kept, or was raised at the moment of the block. */
const unenforceable = byTask(
  (task, snapshot) =>
    task.blockCause === 'spend_cap' && !capOf(task, snapshot) ? (task.blockReason ?? '') : undefined,
  (tasks) => ({
    summary: (tasks[0].blockReason ?? '').replace(/\.$/, ''),
    // The row on Triage shows only the first line, beside an Unblock that does not help by itself.
    evidence: [
      whatHelps(tasks[0].blockReason ?? ''),
      `${named(tasks)} ${agree(tasks, 'is', 'are')} blocked, with no failure counted.`,
    ],
    remedies: [...unblock(tasks), cancel(tasks)],
  }),
);

export const spendCap: Rule = (snapshot, tasks) => [
  ...atCap(snapshot, tasks),
  ...unenforceable(snapshot, tasks),
];
