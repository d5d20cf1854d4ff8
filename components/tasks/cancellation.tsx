import { Ban } from 'lucide-react';
import type { AuditEntry } from '@/server/model/action';
import { UndoButton } from '../audit/undo-button';
import { paths } from '../data/paths';
import { Age } from '../ui/age';
import { Callout } from '../ui/callout';
import { Link } from '../ui/link';
import { Verbatim } from '../ui/value';

/** Who cancelled a task and why, with the way back. */
export function Cancellation({ entry }: { entry: AuditEntry }) {
  return (
    <Callout icon={Ban} role="note" className="mx-4 mt-6 md:mx-6">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0 space-y-1">
          <p>
            <span className="font-medium">{entry.actor}</span> cancelled it{' '}
            <Age time={entry.createdAt} as="ago" />.{' '}
            <Link href={paths.action(entry.id)} className="text-muted link">
              See in Audit
            </Link>
          </p>
          <Verbatim text={entry.reason} />
        </div>
        <UndoButton entry={entry} />
      </div>
    </Callout>
  );
}
