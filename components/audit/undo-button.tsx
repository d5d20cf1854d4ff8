'use client';

import { Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { AuditEntry } from '@/server/model/action';
import { useNeedsRole } from '../data/me';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { UndoDialog } from './undo-dialog';

const outcomes = { all: 'Undone', some: 'Partly undone', nothing: 'Not restored' };

/** Undoes an action, or says how far its undo went. */
export function UndoButton({ entry }: { entry: AuditEntry }) {
  const [open, setOpen] = useState(false);
  const needsRole = useNeedsRole('operator');
  const { restored, undoable } = entry;
  return (
    <>
      {restored && <Badge tone={restored === 'all' ? 'neutral' : 'warn'}>{outcomes[restored]}</Badge>}
      {undoable && (
        <Button icon={Undo2} disabledReason={needsRole} onClick={() => setOpen(true)}>
          Undo
        </Button>
      )}
      {open && <UndoDialog entry={entry} onClose={() => setOpen(false)} />}
    </>
  );
}
