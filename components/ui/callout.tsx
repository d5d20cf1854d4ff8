import clsx from 'clsx';
import { Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ComponentProps } from 'react';
import { type Tone, toneSurface, toneText } from './tone';

interface Props extends ComponentProps<'div'> {
  tone?: Tone;
  icon?: LucideIcon;
}

/** A sentence or two that must not be missed. */
export function Callout({ tone = 'neutral', icon, className, children, ...props }: Props) {
  const Icon = icon ?? (tone === 'warn' || tone === 'danger' ? TriangleAlert : Info);
  return (
    <div {...props} className={clsx('flex gap-2 rounded-md px-3 py-2', toneSurface[tone], className)}>
      <Icon className={clsx('mt-0.75', toneText[tone])} />
      <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
    </div>
  );
}
