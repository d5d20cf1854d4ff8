'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleDollarSign, Download, SearchX, X } from 'lucide-react';
import { parseAsNumberLiteral, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { formatCost, type SpendReport } from '@/server/model/spend';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { download } from '../ui/download';
import { Select } from '../ui/field';
import { Link } from '../ui/link';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { Page, Section, Toolbar } from '../ui/page';
import { Tabs } from '../ui/tabs';
import { hasUsage } from './cost';
import { DailyChart } from './daily-chart';
import { type Dimension, dimensions, Groups, titleIn } from './groups';
import { toCsv } from './to-csv';

const all = Object.keys(dimensions) as Dimension[];
const periods = [1, 7, 14, 30, 90] as const;
const periodName = (days: number) => (days === 1 ? 'Today' : `Last ${days} days`);

const params = {
  by: parseAsStringLiteral(all).withDefault('queue'),
  days: parseAsNumberLiteral(periods).withDefault(14),
  queue: parseAsString,
  model: parseAsString,
  brief: parseAsString,
};

export function Spend() {
  const [view, setView] = useQueryStates(params, { history: 'push' });
  const { by, days, queue, model, brief } = view;
  const filter = { queue: queue || undefined, model: model || undefined, briefId: brief || undefined };
  const query = useQuery(
    trpc.spend.get.queryOptions({ by, days, ...filter }, { placeholderData: keepPreviousData }),
  );
  const report = query.data;
  const chosen = all.filter((dimension) => view[dimension]);

  /** Narrows the view to one group, and splits that by something else. */
  const narrowTo = (key: string) =>
    void setView({ [report?.by ?? by]: key, by: all.find((other) => other !== by && !view[other]) ?? by });

  return (
    <Page
      title="Spend"
      summary={
        report &&
        hasUsage(report.usage) &&
        `${formatCost(report.usage)} in ${plural(report.usage.calls, 'call')}`
      }
      actions={
        report &&
        hasUsage(report.usage) && (
          <Button
            variant="ghost"
            icon={Download}
            onClick={() => download(`spend-${report.from}-to-${report.to}.csv`, 'text/csv', toCsv(report))}
          >
            Export CSV
          </Button>
        )
      }
    >
      <Toolbar>
        <Tabs
          label="Split by"
          className="mr-auto"
          value={by}
          onChange={(value) => void setView({ by: value })}
          tabs={all.map((value) => ({ value, label: `By ${value}` }))}
        />
        {chosen.map((dimension) => (
          <Button
            key={dimension}
            icon={X}
            tip="Remove this filter"
            onClick={() => void setView({ [dimension]: null })}
          >
            <span className="max-w-56 truncate">
              {dimensions[dimension]}: {(dimension === 'brief' && report?.briefTitle) || view[dimension]}
            </span>
          </Button>
        ))}
        <Select
          compact
          aria-label="Period"
          value={String(days)}
          options={periods.map((value) => ({ value: String(value), label: periodName(value) }))}
          onChange={(value) => void setView({ days: params.days.parse(value) })}
        />
      </Toolbar>

      <Loaded query={query}>
        {(report) =>
          hasUsage(report.usage) ? (
            <div aria-busy={query.isPlaceholderData} className="pb-8">
              <Gaps report={report} />
              <Section title="Cost by day" summary="Days are in UTC">
                <div className="pt-3">
                  <DailyChart report={report} titleOf={titleIn(report.by)} />
                </div>
              </Section>
              <Section flush title={`By ${report.by}`} summary={wasteIn(report)}>
                <Groups report={report} onChoose={narrowTo} />
              </Section>
            </div>
          ) : chosen.length > 0 ? (
            <Notice
              icon={SearchX}
              title="No model call matches"
              action={
                <Button onClick={() => void setView({ queue: null, model: null, brief: null })}>
                  Clear the filters
                </Button>
              }
            />
          ) : (
            <Notice
              icon={CircleDollarSign}
              title={`No model calls ${days === 1 ? 'today' : `in the last ${days} days`}`}
            >
              Calls appear here when they go through the gateway, as with{' '}
              <code>signalbox daemon --gateway</code>, or when a daemon reports them.
            </Notice>
          )
        }
      </Loaded>
    </Page>
  );
}

function wasteIn({ rolledBack, failed }: SpendReport): string {
  const parts = [
    hasUsage(rolledBack) && `${formatCost(rolledBack)} in rolled-back turns`,
    hasUsage(failed) && `${formatCost(failed)} in failed attempts`,
  ].filter(Boolean);
  return parts.length > 0 ? `Waste: ${parts.join(', ')}` : 'No waste';
}

/** Says what the figures leave out. */
function Gaps({ report: { usage } }: { report: SpendReport }) {
  const { unpricedCalls, uncountedCalls, costIsPartial } = usage;
  if (!costIsPartial) return null;
  return (
    <div className="px-gutter pt-4">
      <Callout tone="warn">
        The true cost is higher. {uncountedCalls > 0 && `${plural(uncountedCalls, 'call')} stated no usage. `}
        {unpricedCalls > 0 && (
          <>
            There is no price for {plural(unpricedCalls, 'call')}.{' '}
            <Link href={paths.prices} className="link">
              Add a price
            </Link>
          </>
        )}
      </Callout>
    </div>
  );
}
