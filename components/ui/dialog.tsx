'use client';

import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type FormEvent, type ReactNode, useRef, useState } from 'react';
import { Button } from './button';
import { Callout } from './callout';

interface ModalProps {
  onClose: () => void;
  /** Asked on Escape and on a click outside, which close it unless this says no. */
  mayDismiss?: () => boolean;
  className?: string;
  children: ReactNode;
}

/** A bare layer over the page, open for as long as it is rendered. It needs a `ModalTitle`. */
export function Modal({ onClose, mayDismiss = () => true, className, children }: ModalProps) {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={() => mayDismiss() && onClose()}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          aria-describedby={undefined}
          className={clsx('fixed z-40 flex flex-col shadow-overlay outline-none', className)}
          onCloseAutoFocus={() => {
            if (!document.querySelector('[role=dialog]')) opener?.focus({ preventScroll: true });
          }}
          onInteractOutside={(event) => {
            if ((event.target as Element).closest('[data-sonner-toaster]')) event.preventDefault();
          }}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

/** Anchored at the top, so that it grows downward and a phone's keyboard does not cover it. */
export const panel =
  'inset-x-2 top-2 mx-auto max-h-[calc(100dvh-1rem-var(--toast-room))] overflow-hidden rounded-xl border border-edge bg-raised sm:top-[10dvh] sm:max-h-[calc(84dvh-var(--toast-room))]';

interface DialogProps extends Omit<ModalProps, 'className' | 'mayDismiss'> {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  /** Only a button closes it, because what it shows cannot be had again. */
  closesByButton?: boolean;
  /**
   * Called on Enter in a field, or by a submit button in the footer, but not while the last call's promise is
   * pending. Its failure is shown through `error`.
   */
  onSubmit?: () => Promise<unknown> | false;
  error?: { message: string } | null;
  footer?: ReactNode;
}

export function Dialog({
  title,
  description,
  wide,
  closesByButton,
  onClose,
  onSubmit,
  error,
  footer,
  children,
}: DialogProps) {
  // A ref, since a second click or Enter can arrive before the next render.
  const sending = useRef(false);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (sending.current) return;
    sending.current = true;
    void Promise.allSettled([onSubmit?.()]).then(() => (sending.current = false));
  }

  return (
    <Modal
      onClose={onClose}
      mayDismiss={() => !closesByButton && !sending.current}
      className={clsx(panel, wide ? 'max-w-3xl' : 'max-w-xl')}
    >
      <form onSubmit={submit} className="flex min-h-0 flex-col">
        <div className="pt-4 pr-12 pl-5">
          <ModalTitle className="line-clamp-2 text-base font-semibold wrap-anywhere">{title}</ModalTitle>
          {description && <p className="mt-0.5 line-clamp-3 wrap-anywhere text-muted">{description}</p>}
        </div>
        <div className="space-y-4 overflow-y-auto px-5 pt-4 pb-5">{children}</div>
        {error && (
          <Callout tone="danger" role="alert" className="mx-5 mb-4 max-h-32 shrink-0 overflow-y-auto">
            {error.message}
          </Callout>
        )}
        {footer && <div className="flex items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
      </form>
      <Button
        variant="ghost"
        icon={X}
        aria-label="Close"
        className="absolute top-3 right-3"
        onClick={onClose}
      />
    </Modal>
  );
}
