'use client';

import { type ReactNode, useEffect } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';

const askFirst = (event: Event) => event.preventDefault();

/** The only showing of a secret. No stray key or click closes it, and the browser asks before a reload. */
export function SecretDialog(props: { title: string; onClose: () => void; children: ReactNode }) {
  useEffect(() => {
    window.addEventListener('beforeunload', askFirst);
    return () => window.removeEventListener('beforeunload', askFirst);
  }, []);
  return (
    <Dialog
      {...props}
      closesByButton
      description="Copy it now. It is not shown again."
      footer={<Button onClick={props.onClose}>Done</Button>}
    />
  );
}
