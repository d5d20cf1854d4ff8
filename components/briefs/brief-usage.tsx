import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import { hasUsage, usageFacts } from '../spend/cost';
import { Link } from '../ui/link';
import { Facts, Section } from '../ui/page';
import type { Brief } from './use-revision';

export function BriefUsage({ brief }: { brief: Brief }) {
  const { id, usage, maxCostUsd, maxTokens } = brief;
  const { calls, reusedCalls, inputTokens, outputTokens } = usage;
  if (!hasUsage(usage) && maxCostUsd === null && maxTokens === null) return null;
  const { Cost, Tokens } = usageFacts(usage, brief);
  return (
    <Section
      title="Model use"
      actions={
        usage.costUsd !== null &&
        calls > 0 && (
          <Link href={paths.spend({ brief: id, by: 'model' })} className="text-xs text-muted link">
            In Spend
          </Link>
        )
      }
    >
      <Facts
        facts={{
          Cost,
          Tokens: maxTokens !== null && Tokens,
          'Tokens in': inputTokens > 0 && inputTokens.toLocaleString('en'),
          'Tokens out': inputTokens > 0 && outputTokens.toLocaleString('en'),
          Calls: calls > 0 && (
            <Link href={paths.trace(id)} className="link">
              {calls.toLocaleString('en')} in the trace
            </Link>
          ),
          Reused: reusedCalls > 0 && `${plural(reusedCalls, 'retry', 'retries')}, not billed again`,
        }}
      />
    </Section>
  );
}
