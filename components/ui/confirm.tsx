'use client';

import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';

interface Props {
  /** The button's label, such as "Revoke". */
  label: string;
  /** The name of the thing that it acts on. */
  name: string;
  variant?: 'ghost' | 'primary';
  disabledReason?: string | undefined;
  run: () => Promise<unknown>;
  /** Explains the consequences. */
  children: ReactNode;
}

/** A button for something that cannot be undone, which therefore asks first. */
export function ConfirmButton({ label, name, variant = 'ghost', disabledReason, run, children }: Props) {
  const [asking, setAsking] = useState(false);
  const { mutateAsync, isPending, error } = useMutation({
    mutationFn: run,
    onSuccess: () => setAsking(false),
  });
  return (
    <>
      <Button
        variant={variant}
        aria-label={`${label} ${name}`}
        disabledReason={disabledReason}
        onClick={() => setAsking(true)}
      >
        {label}
      </Button>
      {asking && (
        <Dialog
          title={`${label} ${name}?`}
          onClose={() => setAsking(false)}
          onSubmit={mutateAsync}
          error={error}
          footer={
            <Button type="submit" variant="primary" busy={isPending}>
              {label}
            </Button>
          }
        >
          <p className="text-muted">{children}</p>
        </Dialog>
      )}
    </>
  );
}
