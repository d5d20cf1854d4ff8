import clsx from 'clsx';
import { Badge } from '../ui/badge';
import { toneText } from '../ui/tone';
import type { Look } from './looks';

interface Props {
  look: Look;
  className?: string;
}

/** `<State look={looks.daemon[daemon.state]} />`: an icon and a word. */
export function State({ look: { label, icon: Icon, tone }, className }: Props) {
  return (
    <span className={clsx('inline-flex max-w-full items-center gap-1.5 align-top', className)}>
      <Icon className={toneText[tone]} />
      <span className="truncate">{label}</span>
    </span>
  );
}

export function StateIcon({ look: { label, icon: Icon, tone }, className }: Props) {
  return (
    <Icon role="img" className={clsx(toneText[tone], className)} aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}

export const StateBadge = ({ look: { label, icon, tone } }: Props) => (
  <Badge icon={icon} tone={tone}>
    {label}
  </Badge>
);
