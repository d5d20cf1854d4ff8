'use client';

import { Pencil } from 'lucide-react';
import { toast } from 'sonner';
import { limits } from '@/server/model/limits';
import { reloadAll } from '../data/live';
import { client } from '../data/trpc';
import { Button } from '../ui/button';
import { Field, Input } from '../ui/field';
import { FormButton } from '../ui/form-button';
import { NewerRevision } from './newer-revision';
import { BodyField, TitleField } from './text-fields';
import { useCannotEdit } from './use-cannot-edit';
import { type Brief, useRevision } from './use-revision';

export function Revise({ brief }: { brief: Brief }) {
  const cannotEdit = useCannotEdit(brief);
  const { data: newest } = useRevision(brief.id);
  if (!newest) return <Button busy>Revise</Button>;

  return (
    <FormButton
      wide
      label="Revise"
      icon={Pencil}
      keys="e"
      title="Revise the brief"
      description="Attempts that are running keep the text that they were given."
      submitLabel={`Save as revision ${newest.number + 1}`}
      disabledReason={cannotEdit}
      blank={{ title: newest.title, body: newest.body, note: '', basis: newest.number }}
      submit={async ({ title, body, note, basis }) => {
        // After a lost answer the newest revision is this very text, and sending it again confirms that.
        if (basis === newest.number && title === newest.title && body === newest.body)
          throw new Error('Neither the title nor the text has changed.');
        const { revision } = await client.briefs.revise
          .mutate({ id: brief.id, title, body, note: note.trim() || undefined, expectedRevision: basis })
          // Reloads after a refusal too, so that the newer revision that caused it is shown.
          .finally(reloadAll);
        toast.success(`Saved as revision ${revision}`);
      }}
    >
      {({ draft, change, clearError }) => (
        <>
          {draft.basis !== newest.number && (
            <NewerRevision
              briefId={brief.id}
              basis={draft.basis}
              newest={newest}
              advice="Your text will replace theirs, so copy in the changes that should stay."
              onAccept={() => {
                change({ basis: newest.number });
                clearError();
              }}
            />
          )}
          <TitleField draft={draft} change={change} />
          <BodyField draft={draft} change={change} />
          <Field label="Note" hint="Optional. What changed, and why.">
            <Input
              maxLength={limits.proseLength}
              value={draft.note}
              onChange={(event) => change({ note: event.target.value })}
            />
          </Field>
        </>
      )}
    </FormButton>
  );
}
