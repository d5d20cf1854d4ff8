import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { type Tone, toneSurface, toneText } from './tone';

interface Props extends ComponentProps<'span'> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Badge({ tone = 'neutral', icon: Icon, className, children, ...props }: Props) {
  return (
    <span
      {...props}
      className={clsx(
        'inline-flex h-5 max-w-full shrink-0 items-center gap-1 rounded px-1.5 text-xs font-medium',
        toneSurface[tone],
        tone === 'neutral' ? 'text-muted' : toneText[tone],
        className,
      )}
    >
      {Icon && <Icon className="size-3" />}
      <span className="truncate">{children}</span>
    </span>
  );
}
