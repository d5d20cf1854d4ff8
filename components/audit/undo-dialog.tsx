'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { AuditEntry } from '@/server/model/action';
import { announce } from '../actions/announce';
import { Preview } from '../actions/preview';
import { ReasonField } from '../actions/reason-field';
import { client } from '../data/trpc';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';

export function UndoDialog({
  entry: { id, actor, summary },
  onClose,
}: {
  entry: AuditEntry;
  onClose: () => void;
}) {
  const [reason, setReason] = useState('');
  const preview = useQuery({
    queryKey: ['undo preview', id],
    queryFn: () => client.actions.undo.mutate({ id, reason: 'Preview', dryRun: true }),
    gcTime: 0,
  });
  const undo = useMutation({
    mutationFn: () => client.actions.undo.mutate({ id, reason: reason.trim() }),
    onSuccess(report) {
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
      onSubmit={() => !idle && !undo.isPending && undo.mutate()}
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
      <ReasonField value={reason} onChange={setReason} />
    </Dialog>
  );
}
