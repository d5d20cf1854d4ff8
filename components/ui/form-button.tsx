'use client';

import { useMutation } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { Button } from './button';
import { useCommands } from './commands';
import { Dialog } from './dialog';
import { useDraft } from './use-draft';

export interface FormState<Draft> {
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
}

interface Props<Draft> {
  label: string;
  icon: LucideIcon;
  keys?: string;
  disabledReason: string | undefined;
  /** The dialog's title, if it differs from the button's `label`. */
  title?: string;
  description?: string;
  submitLabel: string;
  wide?: boolean;
  blank: Draft;
  submit: (draft: Draft) => Promise<unknown>;
  children: (form: FormState<Draft> & { clearError: () => void }) => ReactNode;
}

/** A button and command that open a form. What was typed outlasts a stray Escape and a reload, until it is submitted. */
export function FormButton<Draft>(props: Props<Draft>) {
  const { label, icon, keys, disabledReason, title = label, description, wide, blank, submit } = props;
  const [open, setOpen] = useState(false);
  const { draft, touched, change, discard } = useDraft([usePathname(), label], blank);
  const { mutateAsync, isPending, error, reset } = useMutation({
    mutationFn: submit,
    onSuccess() {
      setOpen(false);
      discard();
    },
  });
  function run() {
    reset();
    setOpen(true);
  }
  useCommands([{ group: 'Actions', label, icon, keys, disabledReason, run }]);

  return (
    <>
      <Button icon={icon} disabledReason={disabledReason} onClick={run}>
        {label}
      </Button>
      {open && (
        <Dialog
          {...{ title, description, wide, error }}
          onClose={() => setOpen(false)}
          onSubmit={() => mutateAsync(draft)}
          footer={
            <>
              {touched && (
                <Button variant="ghost" onClick={discard}>
                  Start again
                </Button>
              )}
              <Button type="submit" variant="primary" busy={isPending}>
                {props.submitLabel}
              </Button>
            </>
          }
        >
          {props.children({
            draft,
            change,
            clearError: () => error && reset(),
          })}
        </Dialog>
      )}
    </>
  );
}
