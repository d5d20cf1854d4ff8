import { ShieldCheck, ShieldX } from 'lucide-react';
import { visibleLine } from '@/server/model/visible';
import { paths } from '../data/paths';
import { Link } from '../ui/link';
import type { Entry } from './use-transcript';

/** Who let a call through, or refused it. Only a question's own answer can name a person. */
export function Decision({
  decision: { allowed, rule, answer },
}: {
  decision: NonNullable<Entry['decision']>;
}) {
  const Icon = allowed ? ShieldCheck : ShieldX;
  return (
    <p className="flex gap-1.5 text-xs text-muted">
      <Icon className={allowed ? 'text-ok' : 'text-warn'} />
      <span className="min-w-0 wrap-anywhere">
        {allowed ? 'Allowed' : 'Refused'}
        {answer ? (
          <>
            :{' '}
            <Link href={paths.signal(answer.questionId)} className="link">
              {answer.by} {answer.chose ? `chose “${visibleLine(answer.chose)}”` : 'answered in words'}
            </Link>
          </>
        ) : (
          ` by the daemon${rule ? ` (${visibleLine(rule)})` : ''}`
        )}
      </span>
    </p>
  );
}
