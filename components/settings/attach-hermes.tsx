'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { toast } from 'sonner';
import { limits } from '@/server/model/limits';
import { plural } from '@/server/model/text';
import { reloadAll } from '../data/live';
import { trpc } from '../data/trpc';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/field';

interface Props {
  onClose: () => void;
  /** Hears of each board of a root that could not be read. */
  onSkipped: (complaints: string[]) => void;
}

export function AttachHermes({ onClose, onSkipped }: Props) {
  const [path, setPath] = useState('');
  const attach = useMutation(
    trpc.sources.attach.mutationOptions({
      onSuccess({ items, skipped }) {
        toast.success(`Following ${plural(items.length, 'board')}`);
        onSkipped(skipped.map(({ path, reason }) => `${path}: ${reason}`));
        reloadAll();
        onClose();
      },
    }),
  );

  return (
    <Dialog
      title="Attach Hermes"
      description="Signalbox only reads a board. Its buttons go through the hermes command."
      onClose={onClose}
      onSubmit={() => attach.mutate({ kind: 'hermes', path: path.trim() || undefined })}
      error={attach.error}
      footer={
        <Button type="submit" variant="primary" busy={attach.isPending}>
          Attach
        </Button>
      }
    >
      <Field
        label="Path"
        hint="A Hermes root or one board’s file, on the server’s machine. Leave it empty for the server’s own root."
      >
        <Input
          placeholder="~/.hermes"
          maxLength={limits.titleLength}
          spellCheck={false}
          value={path}
          onChange={({ target }) => setPath(target.value)}
        />
      </Field>
    </Dialog>
  );
}
