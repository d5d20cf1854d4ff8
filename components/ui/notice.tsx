import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Tone, toneText } from './tone';

interface Props {
  icon: LucideIcon;
  tone?: Tone;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** Shown in place of a list or a record, as when it is empty or failed to load. */
export function Notice({ icon: Icon, tone = 'neutral', title, action, children }: Props) {
  return (
    <div className="mx-auto flex max-w-lg flex-col items-center px-gutter py-14 text-center">
      <Icon className={clsx('mb-3 size-6', toneText[tone])} strokeWidth={1.5} />
      <p className="text-base font-medium">{title}</p>
      {children && <div className="mt-1 w-full space-y-3 wrap-anywhere text-muted">{children}</div>}
      {action && <div className="mt-4 flex gap-2">{action}</div>}
    </div>
  );
}
