'use client';

import { Undo2 } from 'lucide-react';
import { toast } from 'sonner';
import type { Revision } from '@/server/model/brief';
import { ReasonField } from '../actions/reason-field';
import { reloadAll } from '../data/live';
import { client } from '../data/trpc';
import { FormButton } from '../ui/form-button';
import { Diff } from './diff';
import { NewerRevision } from './newer-revision';
import { useCannotEdit } from './use-cannot-edit';
import { type Brief, useRevision } from './use-revision';

export function Revert({ brief, to, onDone }: { brief: Brief; to: Revision; onDone: () => void }) {
  const cannotEdit = useCannotEdit(brief);
  const { data: newest } = useRevision(brief.id);
  const same = newest?.title === to.title && newest.body === to.body;

  return (
    <FormButton
      wide
      label={`Revert to revision ${to.number}`}
      icon={Undo2}
      description={`Its text becomes revision ${brief.revision + 1}, which later attempts are given. No revision is lost.`}
      submitLabel="Revert"
      disabledReason={cannotEdit ?? (same ? 'The brief has this text now.' : undefined)}
      blank={{ reason: '', basis: newest?.number ?? brief.revision }}
      submit={async ({ reason, basis }) => {
        const { revision } = await client.briefs.revert
          .mutate({ id: brief.id, revision: to.number, reason, expectedRevision: basis })
          .finally(reloadAll);
        toast.success(`Revision ${revision} restores revision ${to.number}`);
        onDone();
      }}
    >
      {({ draft, change, clearError }) => (
        <>
          <ReasonField
            hint="Kept in the rollback history."
            value={draft.reason}
            onChange={(reason) => change({ reason })}
          />
          {newest && draft.basis !== newest.number ? (
            <NewerRevision
              briefId={brief.id}
              basis={draft.basis}
              newest={newest}
              advice="Reverting takes these changes back too."
              onAccept={() => {
                change({ basis: newest.number });
                clearError();
              }}
            />
          ) : (
            newest && <Diff before={newest} after={to} />
          )}
        </>
      )}
    </FormButton>
  );
}
