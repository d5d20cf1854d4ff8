import type { StoredFinding } from '@/server/model/finding-history';
import { paths } from '../data/paths';
import { looks } from '../states/looks';
import { plainText } from '../ui/escapes';
import { Link } from '../ui/link';

export const lookOf = ({ clearedAt, continuesAs, severity }: StoredFinding) =>
  !clearedAt ? looks.severity[severity] : looks.finding[continuesAs ? 'changed' : 'cleared'];

/** How a finding that has cleared came to its end. */
export function FindingEnd({ finding: { fixedBy, continuesAs } }: { finding: StoredFinding }) {
  if (continuesAs) {
    return (
      <>
        Its tasks were still stuck, under another cause:{' '}
        <Link href={paths.finding(continuesAs.key)} className="link">
          {plainText(continuesAs.summary)}
        </Link>
      </>
    );
  }
  if (!fixedBy) return 'It cleared with no action just before.';
  return (
    <>
      <span className="font-medium text-ink">{fixedBy.actor}</span>: {fixedBy.summary}
      {fixedBy.reason && ` “${fixedBy.reason}”`}
    </>
  );
}
