'use client';

import type { Revision } from '@/server/model/brief';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Diff } from './diff';
import { useRevision } from './use-revision';

interface Props {
  briefId: string;
  /** The revision that the person began from. */
  basis: number;
  newest: Revision;
  /** What to do about it, in a sentence. */
  advice: string;
  onAccept: () => void;
}

/** What someone else saved while a form was open. The server refuses the form until the person has accepted it. */
export function NewerRevision({ briefId, basis, newest, advice, onAccept }: Props) {
  const { data: before } = useRevision(briefId, basis);
  return (
    <section aria-label="Newer revision" className="space-y-3">
      <Callout tone="warn" role="alert">
        {newest.author} saved revision {newest.number} after you began from revision {basis}. Yours cannot be
        saved until you go on from theirs. {advice}
      </Callout>
      {newest.note && <p className="line-clamp-3 wrap-anywhere text-muted">Their note: {newest.note}</p>}
      {before && <Diff before={before} after={newest} />}
      <Button onClick={onAccept}>Go on from revision {newest.number}</Button>
    </section>
  );
}
