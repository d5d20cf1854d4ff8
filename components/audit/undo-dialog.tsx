'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import type { AuditEntry } from '@/server/model/action';
import { announce } from '../actions/announce';
import { Preview } from '../actions/preview';
import { ReasonField } from '../actions/reason-field';
import { client } from '../data/trpc';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { useDraft } from '../ui/use-draft';

export function UndoDialog({
  entry: { id, actor, summary },
  onClose,
}: {
  entry: AuditEntry;
  onClose: () => void;
}) {
  const { draft, change, discard } = useDraft(['undo', id], { reason: '' });
  const preview = useQuery({
    queryKey: ['undo preview', id],
    queryFn: () => client.actions.undo.mutate({ id, reason: 'Preview', dryRun: true }),
    gcTime: 0,
  });
  const undo = useMutation({
    mutationFn: () => client.actions.undo.mutate({ id, reason: draft.reason.trim() }),
    onSuccess(report) {
      discard();
      onClose();
      announce(report);
    },
  });
  const idle = preview.data?.results.every((result) => result.outcome !== 'applied');

  return (
    <Dialog
      title={`Undo what ${actor} did`}
      description={summary}
      onClose={onClose}
      onSubmit={() => !idle && undo.mutateAsync()}
      error={undo.error}
      footer={
        <Button
          type="submit"
          variant="primary"
          icon={Undo2}
          busy={undo.isPending}
          disabledReason={idle ? 'Everything has moved on since.' : undefined}
        >
          Undo
        </Button>
      }
    >
      <Preview query={preview} />
      <ReasonField value={draft.reason} onChange={(reason) => change({ reason })} />
    </Dialog>
  );
}
