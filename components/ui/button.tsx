'use client';

import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { toast } from 'sonner';
import { Link } from './link';
import { Tooltip } from './tooltip';

const variants = {
  primary: 'border-transparent bg-ink text-canvas not-aria-disabled:hover:opacity-85',
  secondary: 'border-edge bg-raised text-ink not-aria-disabled:hover:bg-hover',
  ghost: 'border-transparent text-muted not-aria-disabled:hover:bg-hover not-aria-disabled:hover:text-ink',
};

interface Appearance {
  variant?: keyof typeof variants;
  icon?: LucideIcon;
}

const classes = (variant: keyof typeof variants, labelled: boolean, className?: string) =>
  clsx(
    'inline-flex h-7 max-w-full shrink-0 items-center justify-center gap-1.5 rounded-md border text-sm font-medium whitespace-nowrap motion-safe:transition-colors',
    'aria-disabled:cursor-not-allowed aria-disabled:opacity-45 pointer-coarse:h-9',
    labelled ? 'px-2.5' : 'aspect-square',
    variants[variant],
    className,
  );

interface ButtonProps extends Omit<ComponentProps<'button'>, 'disabled'>, Appearance {
  /** The only way to disable a button, so that each says why: on hover, on focus and when tapped. */
  disabledReason?: string | undefined;
  busy?: boolean;
  /** Each click counts. Otherwise a double click is one, even if its second half lands on another button. */
  repeats?: boolean;
  tip?: ReactNode;
}

/** With an icon and no children it is square, and needs an `aria-label`. */
export function Button({
  variant = 'secondary',
  icon: Icon,
  disabledReason,
  busy,
  repeats,
  tip,
  onClick,
  className,
  children,
  ...props
}: ButtonProps) {
  return (
    <Tooltip tip={disabledReason ?? tip}>
      <button
        type="button"
        {...props}
        aria-disabled={Boolean(disabledReason) || busy || undefined}
        aria-description={disabledReason}
        className={classes(variant, children !== undefined, className)}
        onClick={(event) => {
          const doubled = event.detail > 1 && !repeats;
          if (!disabledReason && !busy && !doubled) return onClick?.(event);
          event.preventDefault();
          if (disabledReason) toast(disabledReason, { id: 'disabled' });
        }}
      >
        {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
        {children !== undefined && <span className="truncate">{children}</span>}
      </button>
    </Tooltip>
  );
}

export function ButtonLink({
  variant = 'secondary',
  icon: Icon,
  className,
  children,
  ...props
}: ComponentProps<typeof Link> & Appearance) {
  return (
    <Link {...props} className={classes(variant, children !== undefined, className)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
