'use client';

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { isOpen, neverStaleMs } from '@/server/model/signal';
import { duration, plural } from '@/server/model/text';
import { paths } from '../data/paths';
import type { Outputs } from '../data/trpc';
import { looks } from '../states/looks';
import { State } from '../states/state';
import { Age } from '../ui/age';
import { useClock } from '../ui/clock';
import { Link } from '../ui/link';

export type SignalRow = Outputs['signals']['rows']['items'][number];

export const signalLook = (signal: SignalRow) =>
  looks.signal[isOpen(signal) && signal.stale ? 'stale' : signal.state];

export function RecipientName({ signal: { recipient, to } }: { signal: SignalRow }) {
  if (recipient.kind === 'nobody' || recipient.kind === 'people') return recipient.name;
  if (recipient.kind === 'queue') {
    return (
      <Link href={paths.daemons({ queue: recipient.name })} className="hover:underline">
        <span className="text-faint">queue</span> {recipient.name}
      </Link>
    );
  }
  return (
    <Link href={paths[recipient.kind](recipient.id)} title={recipient.name} className="hover:underline">
      {recipient.kind === 'task' && <span className="text-faint">task </span>}
      {recipient.name}
      {recipient.kind === 'daemon' && 'daemonId' in to && (
        <span className="text-faint"> #{recipient.generation}</span>
      )}
    </Link>
  );
}

export function RecipientHealth({
  signal: { recipient, keptBy, endedAt },
}: {
  signal: SignalRow;
}): ReactNode {
  if (keptBy) return <State look={{ ...looks.task.waiting, label: 'Reads it with its next task' }} />;
  if (recipient.kind === 'people')
    return !endedAt && <State look={{ ...looks.block.question, label: 'Needs an answer' }} />;
  if (recipient.kind === 'task') return <State look={looks.task[recipient.state]} />;
  if (recipient.kind === 'daemon') {
    return (
      <>
        <State look={looks.daemon[recipient.state]} />
        {recipient.state === 'lost' && (
          <>
            , seen <Age time={recipient.lastSeenAt} as="ago" />
          </>
        )}
      </>
    );
  }
  if (recipient.kind === 'queue' && recipient.activeDaemons > 0)
    return (
      <State look={{ ...looks.daemon.active, label: plural(recipient.activeDaemons, 'active daemon') }} />
    );
  const absence = recipient.kind === 'queue' ? 'Nobody serves it' : 'No such daemon';
  const label = recipient.suggestion ? `Meant ${recipient.suggestion}?` : absence;
  return <State look={{ ...looks.severity.warning, label }} />;
}

/** A signal's age, with a bar for how close it is to going stale. A re-target resets the bar. */
export function SignalAge({ signal: { createdAt, staleAt, staleAfterMs, stale } }: { signal: SignalRow }) {
  const percent = useClock((nowMs) =>
    Math.round(100 * Math.max(0, Math.min(1, 1 - (Date.parse(staleAt) - nowMs) / staleAfterMs))),
  );
  if (staleAfterMs === neverStaleMs) return <Age time={createdAt} />;
  return (
    <>
      <div className="flex items-baseline justify-between gap-2">
        <Age time={createdAt} className={clsx(stale && 'font-medium text-danger')} />
        <span className="truncate text-xs text-faint max-sm:hidden">stale at {duration(staleAfterMs)}</span>
      </div>
      <div
        role="meter"
        aria-label={`Share of the ${duration(staleAfterMs)} until it is stale`}
        aria-valuenow={percent}
        className="mt-1.5 mb-1 h-1 overflow-hidden rounded-full bg-line"
      >
        <div
          style={{ width: `${percent}%` }}
          className={clsx('h-full', stale ? 'bg-danger' : percent < 75 ? 'bg-faint' : 'bg-warn')}
        />
      </div>
    </>
  );
}
