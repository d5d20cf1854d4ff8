import type { Usage } from '@/server/model/spend';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import { Link } from '../ui/link';
import { Facts, Section } from '../ui/page';

export function BriefUsage({ id, usage }: { id: string; usage: Usage }) {
  const { calls, reusedCalls, uncountedCalls, inputTokens, outputTokens } = usage;
  if (calls + inputTokens + outputTokens === 0) return null;
  return (
    <Section title="Model use">
      <Facts
        facts={{
          'Tokens in': inputTokens.toLocaleString('en'),
          'Tokens out': outputTokens.toLocaleString('en'),
          Calls: calls > 0 && (
            <Link href={paths.trace(id)} className="link">
              {calls.toLocaleString('en')} in the trace
            </Link>
          ),
          Reused: reusedCalls > 0 && `${plural(reusedCalls, 'retry', 'retries')}, not billed again`,
          Uncounted: uncountedCalls > 0 && `${plural(uncountedCalls, 'call')} reported no tokens`,
        }}
      />
    </Section>
  );
}
