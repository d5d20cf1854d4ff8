import { exactDollars } from '@/server/model/dollars';
import { type Caps, type Cost, formatCost, type Usage } from '@/server/model/spend';
import { plural } from '@/server/model/text';

/** "≥ $2.40", for a narrow column. */
export const shortCost = (cost: Cost) => formatCost(cost).replace('at least ', '≥ ');

/** What a cost leaves out, and what of it rests on an agent's word. */
const caveatsOf = ({ unpricedCalls, uncountedCalls, reportedCalls, calls }: Usage) =>
  [
    unpricedCalls > 0 && `no price for ${plural(unpricedCalls, 'call')}`,
    uncountedCalls > 0 && `no usage stated for ${plural(uncountedCalls, 'call')}`,
    reportedCalls > 0 && `${reportedCalls < calls ? 'partly ' : ''}as reported by the agent`,
  ].filter((caveat) => caveat !== false);

export const hasUsage = ({ calls, inputTokens, outputTokens }: Usage) =>
  calls + inputTokens + outputTokens > 0;

/** A cost in a table. */
export function CostCell({ usage }: { usage: Usage }) {
  if (!hasUsage(usage)) return <span className="text-faint">–</span>;
  return (
    <span
      title={caveatsOf(usage).join('; ') || undefined}
      className={usage.costUsd === null ? 'text-faint' : undefined}
    >
      {shortCost(usage)}
    </span>
  );
}

/** The cost and the tokens of a task, a brief or a queue's day beside its caps, for `Facts`. */
export function usageFacts(usage: Usage, { maxCostUsd = null, maxTokens = null }: Partial<Caps> = {}) {
  const used = hasUsage(usage);
  const cap = (amount: string) => <span className="text-muted"> of {amount}</span>;
  const caveats = caveatsOf(usage).join('; ');
  const tokens = usage.inputTokens + usage.outputTokens;
  return {
    Cost: (used || maxCostUsd !== null) && (
      <>
        {formatCost(usage)}
        {maxCostUsd !== null && cap(exactDollars(maxCostUsd))}
        {caveats && <span className="block text-xs text-faint first-letter:uppercase">{caveats}</span>}
      </>
    ),
    Tokens: (tokens > 0 || maxTokens !== null) && (
      <>
        {tokens.toLocaleString('en')}
        {maxTokens !== null && cap(maxTokens.toLocaleString('en'))}
      </>
    ),
  };
}
