'use client';

import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { CircleCheck, Radio, X } from 'lucide-react';
import { type inferParserType, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { BulkActions } from '../actions/action-buttons';
import { signalTarget } from '../actions/targets';
import { trpc } from '../data/trpc';
import { looks } from '../states/looks';
import { Button } from '../ui/button';
import { CopyLine } from '../ui/copy';
import { Filter } from '../ui/field';
import { Notice } from '../ui/notice';
import { Page, Toolbar } from '../ui/page';
import { Paged, paging, useItems } from '../ui/paged';
import { SearchBox } from '../ui/search-box';
import { Tabs } from '../ui/tabs';
import { useDebounced } from '../ui/use-debounced';
import { useSelection } from '../ui/use-selection';
import { SendSignal } from './send-signal';
import { SignalTable } from './signal-table';
import { SweepNow, Sweeps } from './sweeps';

const outcomes = ['acked', 'expired', 'superseded', 'cancelled'] as const;

const params = {
  tab: parseAsStringLiteral(['open', 'stale', 'outcomes', 'sweeps']).withDefault('open'),
  q: parseAsString.withDefault(''),
  outcome: parseAsStringLiteral(outcomes),
  daemon: parseAsString,
};

export function SignalList() {
  const [view, setView] = useQueryStates(params);
  const { data: counts } = useQuery(trpc.counts.queryOptions());

  return (
    <Page
      title="Signals"
      actions={
        <>
          <SweepNow />
          <SendSignal />
        </>
      }
    >
      <Toolbar>
        <Tabs
          label="View"
          className="mr-auto"
          value={view.tab}
          onChange={(tab) => void setView({ tab, outcome: null })}
          tabs={[
            { value: 'open', label: 'Open', count: counts?.openSignals },
            { value: 'stale', label: 'Stale', count: counts?.staleSignals, urgent: true },
            { value: 'outcomes', label: 'Outcomes' },
            { value: 'sweeps', label: 'Sweeps' },
          ]}
        />
        {view.tab !== 'sweeps' && (
          <SearchBox label="Search signals" value={view.q} onChange={(q) => void setView({ q })} />
        )}
        {view.tab === 'outcomes' && (
          <Filter
            label="Outcome"
            value={view.outcome}
            options={outcomes.map((value) => ({ value, label: looks.signal[value].label }))}
            onChange={(outcome) => void setView({ outcome })}
          />
        )}
        {view.tab !== 'sweeps' && view.daemon && (
          <Button icon={X} tip="Remove this filter" onClick={() => void setView({ daemon: null })}>
            {`To ${view.daemon}`}
          </Button>
        )}
      </Toolbar>
      {view.tab === 'sweeps' ? (
        <Sweeps />
      ) : (
        <Signals
          key={view.tab}
          {...view}
          clearFilters={() => setView({ q: null, outcome: null, daemon: null })}
        />
      )}
    </Page>
  );
}

function Signals({
  tab,
  outcome,
  daemon,
  clearFilters,
  ...view
}: inferParserType<typeof params> & { clearFilters: () => unknown }) {
  const ended = tab === 'outcomes';
  const q = useDebounced(view.q.trim()) || undefined;
  const filter = {
    words: q,
    state: ended ? (outcome ?? 'ended') : 'open',
    stale: tab === 'stale' || undefined,
    daemonName: daemon ?? undefined,
    order: ended ? 'newest' : 'oldest',
  } as const;
  const rows = useInfiniteQuery(trpc.signals.rows.infiniteQueryOptions(filter, paging));
  const selection = useSelection(useItems(rows), filter);

  return (
    <>
      <Paged
        query={rows}
        keep={selection.rows.length > 0}
        clearFilters={q || outcome || daemon ? clearFilters : undefined}
        empty={
          tab === 'stale' ? (
            <Notice icon={CircleCheck} tone="ok" title="No signal is stale" />
          ) : (
            <Notice icon={Radio} title={ended ? 'No signal has ended yet' : 'No signal is open'}>
              <p>
                A signal is a message to a daemon, a queue or a task. It stays open until it is acknowledged.
              </p>
              <CopyLine text="signalbox signal reload-config --to queue:demo" />
            </Notice>
          )
        }
      >
        {(signals) => (
          <SignalTable
            label="Signals"
            signals={signals}
            ended={ended}
            selection={ended ? undefined : selection}
          />
        )}
      </Paged>
      {!ended && (
        <BulkActions
          kind="signal"
          selection={selection}
          toTarget={signalTarget}
          filter={rows.hasNextPage && !daemon ? { state: tab, words: q } : undefined}
        />
      )}
    </>
  );
}
