'use client';

import clsx from 'clsx';
import { duration } from '@/server/model/text';
import { useClock } from './clock';

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export const exactTime = (time: string) => exact.format(new Date(time));

interface Props {
  time: string;
  /** "38 m", "38 m ago", or "in 38 m" for a time to come. */
  as?: 'span' | 'ago' | 'in';
  /** Measures up to this time instead of now, such as the end of an attempt or the time of a snapshot. */
  until?: string | null | undefined;
  className?: string;
}

export function Age({ time, as = 'span', until, className }: Props) {
  const text = useClock((nowMs) => {
    const ms = ((until ? Date.parse(until) : nowMs) - Date.parse(time)) * (as === 'in' ? -1 : 1);
    if (ms < 1000) return { span: until && ms > 0 ? duration(ms) : '0 s', ago: 'just now', in: 'now' }[as];
    return { span: duration(ms), ago: `${duration(ms)} ago`, in: `in ${duration(ms)}` }[as];
  });
  return (
    <time
      dateTime={time}
      title={exactTime(time)}
      className={clsx('whitespace-nowrap tabular-nums', className)}
    >
      {text}
    </time>
  );
}
