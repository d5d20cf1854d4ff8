'use client';

import { useQuery } from '@tanstack/react-query';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { Age } from '../ui/age';
import { Callout } from '../ui/callout';
import { plainText } from '../ui/escapes';
import { Link } from '../ui/link';
import { FindingEnd } from './finding-end';

/** For a link to a finding that is not on Triage: what it was, and what became of it. */
export function ClearedLink({ findingKey }: { findingKey: string }) {
  const { data, isPending } = useQuery(trpc.findings.history.queryOptions({ key: findingKey, limit: 1 }));
  const finding = data?.items[0];
  if (isPending) return null;
  if (!finding)
    return <Callout>The finding that this link points to is not open, and there is no record of it.</Callout>;
  return (
    <Callout tone={finding.continuesAs ? 'warn' : finding.clearedAt ? 'ok' : 'neutral'}>
      <p>
        {finding.clearedAt ? (
          <>
            The finding that this link points to has cleared, <Age time={finding.clearedAt} as="ago" />.
          </>
        ) : (
          'The finding that this link points to is no longer on this list.'
        )}{' '}
        <Link href={paths.storedFinding(finding.id)} className="link">
          See what happened
        </Link>
      </p>
      <p className="font-medium">{plainText(finding.summary)}</p>
      {finding.clearedAt && (
        <p className="line-clamp-3">
          <FindingEnd finding={finding} />
        </p>
      )}
    </Callout>
  );
}
