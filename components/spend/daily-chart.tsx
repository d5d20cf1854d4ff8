'use client';

import clsx from 'clsx';
import { type PointerEvent, useState } from 'react';
import { dollars } from '@/server/model/dollars';
import { formatCost, type SpendReport, toUsage } from '@/server/model/spend';
import { hasUsage } from './cost';

/** For the groups that cost most, in their order. Amber is kept for waste, and red for where a person must act. */
export const groupColours = ['bg-accent', 'bg-violet/70', 'bg-ok/75', 'bg-accent/40'];
export const otherColour = 'bg-faint/45';

const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const nameOf = (day: string) => dayFormat.format(new Date(day));

/** The lowest round amount that is at least this one. */
function topFor(amount: number): number {
  if (amount === 0) return 1;
  const step = 10 ** Math.floor(Math.log10(amount));
  return step * ([1, 2, 3, 4, 6, 8].find((factor) => factor * step >= amount) ?? 10);
}

interface Props {
  report: SpendReport;
  titleOf: (group: SpendReport['groups'][number]) => string;
}

/** A bar for each day, split by group, with its waste beside it. Pointing at a day shows its figures. */
export function DailyChart({ report, titleOf }: Props) {
  const { days, groups } = report;
  const [index, setIndex] = useState<number>();
  const day = index === undefined ? undefined : days[index];
  const top = topFor(Math.max(...days.map(({ usage }) => usage.costUsd ?? 0)));
  const heightOf = (costUsd: number | null) => ({ height: `${(100 * (costUsd ?? 0)) / top}%` });

  const leading = groups.slice(0, groupColours.length).map((group, rank) => ({
    ...group,
    colour: groupColours[rank],
    on: new Map(group.days.map(({ day, usage }) => [day, usage])),
  }));

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setIndex(Math.min(days.length - 1, Math.max(0, Math.floor(((clientX - left) / width) * days.length))));
  }

  return (
    <figure className="text-xs text-faint tabular-nums">
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1.5">
        <div aria-hidden className="-my-2 flex flex-col justify-between text-right">
          {[top, top / 2, 0].map((amount) => (
            <span key={amount}>{dollars(amount).replace(/\.00$/, '')}</span>
          ))}
        </div>
        <div
          className="relative flex h-44 border-b border-edge"
          onPointerDown={point}
          onPointerMove={point}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setIndex(undefined)}
        >
          <span className="absolute inset-x-0 top-0 h-1/2 border-y border-dashed" />
          {days.map(({ day, usage, waste }, place) => {
            const parts = leading.map(({ colour, on }) => ({ colour, costUsd: on.get(day)?.costUsd ?? 0 }));
            const rest = parts.reduce((left, { costUsd }) => left - costUsd, usage.costUsd ?? 0);
            return (
              <div
                key={day}
                role="img"
                aria-label={`${nameOf(day)}: ${formatCost(usage)}, of which ${formatCost(waste)} wasted`}
                className={clsx(
                  'relative flex min-w-0 flex-1 items-end justify-center',
                  place === index && 'bg-ink/5',
                )}
              >
                <div className="flex h-full w-3/5 max-w-10 flex-col-reverse">
                  {[...parts, { colour: otherColour, costUsd: Math.max(0, rest) }].map(
                    ({ colour, costUsd }) => (
                      <div key={colour} className={clsx('shrink-0', colour)} style={heightOf(costUsd)} />
                    ),
                  )}
                  {usage.costIsPartial && (
                    <span className="self-center leading-4 font-semibold text-muted">?</span>
                  )}
                </div>
                <div className="ml-px w-1/6 max-w-1.5 bg-warn" style={heightOf(waste.costUsd)} />
              </div>
            );
          })}
        </div>
        <div aria-hidden className="col-start-2 flex justify-between">
          <span>{nameOf(report.from)}</span>
          {report.to !== report.from && <span>{nameOf(report.to)}</span>}
        </div>
      </div>

      <figcaption className="mt-3 flex min-h-5 flex-wrap items-center gap-x-5 gap-y-1">
        <span className="font-medium text-ink">
          {day ? nameOf(day.day) : 'All days'}: {formatCost((day ?? report).usage)}
        </span>
        {leading.map((group) => {
          const usage = day ? (group.on.get(day.day) ?? toUsage()) : group.usage;
          return (
            <Key key={group.key} colour={group.colour} label={titleOf(group)}>
              {hasUsage(usage) ? formatCost(usage) : '–'}
            </Key>
          );
        })}
        {groups.length > leading.length && <Key colour={otherColour} label="Others" />}
        <Key colour="bg-warn" label="Of all that, waste">
          {formatCost((day ?? report).waste)}
        </Key>
        {report.usage.costIsPartial && <span>? marks a day with calls of unknown cost</span>}
      </figcaption>
    </figure>
  );
}

const Key = ({ colour, label, children }: { colour?: string; label: string; children?: string }) => (
  <span className="flex max-w-full items-center gap-1.5">
    <span className={clsx('size-2 shrink-0 rounded-xs', colour)} />
    <span className="max-w-48 truncate">{label}</span>
    <span className="whitespace-nowrap text-muted">{children}</span>
  </span>
);
