import clsx from 'clsx';
import { limits } from '@/server/model/limits';
import { type Tone, toneText } from './tone';

export const formatCount = (count: number) =>
  count > limits.countedRows ? `${limits.countedRows.toLocaleString('en')}+` : count.toLocaleString('en');

/** A small number beside a label. Zero or undefined renders nothing. */
export function Count({ value, tone = 'neutral' }: { value: number | undefined; tone?: Tone }) {
  if (!value) return null;
  return (
    <span className={clsx('text-xs font-medium tabular-nums', toneText[tone])}>{formatCount(value)}</span>
  );
}
