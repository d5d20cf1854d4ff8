'use client';

import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Undo2, X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState } from 'react';
import { trpc } from '../data/trpc';
import { Button } from '../ui/button';
import { Filter } from '../ui/field';
import { Notice } from '../ui/notice';
import { Page, Section } from '../ui/page';
import { Paged, paging } from '../ui/paged';
import { Tabs } from '../ui/tabs';
import { useRowKeys } from '../ui/use-row-keys';
import { CauseCounts } from './cause-counts';
import { causeLabels } from './causes';
import { placeOf, type Streak, StreakView } from './streak';

const labels = {
  all: 'All',
  turn: 'Turns',
  spiral: 'Spirals',
  start_over: 'Started over',
  brief: 'Brief reverts',
  action: 'Undone actions',
};
const tabs = Object.keys(labels) as (keyof typeof labels)[];
const params = {
  tab: parseAsStringLiteral(tabs).withDefault('all'),
  cause: parseAsString,
  tool: parseAsString,
  task: parseAsString,
};

export function Rollbacks() {
  const [{ tab, cause, tool, task }, setView] = useQueryStates(params);
  const change = (fields: Parameters<typeof setView>[0]) => void setView(fields);
  // Only a turn has one of these causes, or a tool.
  const ofTurns = tab !== 'brief' && tab !== 'action' && tab !== 'start_over';
  const filter = {
    kind: tab === 'all' || tab === 'spiral' ? undefined : tab,
    spiral: tab === 'spiral' || undefined,
    cause: (ofTurns && cause) || undefined,
    tool: (ofTurns && tool) || undefined,
    taskId: task || undefined,
  };
  const streaks = useInfiniteQuery(
    trpc.rollbacks.streaks.infiniteQueryOptions({ ...filter, limit: 25 }, paging),
  );
  const { data: counts } = useQuery(trpc.rollbacks.counts.queryOptions());
  const tools = [...new Set(counts?.groups.flatMap((group) => group.tool ?? []))].sort();
  const filtered = Object.values(filter).some(Boolean);

  const empty = (
    <Notice icon={Undo2} title="Nothing has been rolled back">
      A turn that an agent discards appears here with its cause, and whether the next turn recovered. So do
      tasks that were started over, reverted briefs and undone actions.
    </Notice>
  );
  if (!filtered && streaks.data?.pages[0]?.items.length === 0) return <Page title="Rollbacks">{empty}</Page>;

  return (
    <Page title="Rollbacks">
      {counts && counts.total > 0 && (
        <CauseCounts
          counts={counts}
          onChoose={(group) => change({ tab: null, cause: group.cause, tool: group.tool })}
        />
      )}
      <Section
        flush
        title="History"
        actions={
          <>
            {task && (
              <Button icon={X} tip="Remove this filter" onClick={() => change({ task: null })}>
                Of one task
              </Button>
            )}
            {ofTurns && (
              <>
                <Filter
                  label="Cause"
                  value={cause}
                  options={Object.entries(causeLabels).map(([value, label]) => ({ value, label }))}
                  onChange={(chosen) => change({ cause: chosen })}
                />
                <Filter
                  label="Tool"
                  value={tool}
                  options={tools.map((value) => ({ value, label: value }))}
                  onChange={(chosen) => change({ tool: chosen })}
                />
              </>
            )}
          </>
        }
      >
        <div className="border-b px-gutter pb-2">
          <Tabs
            label="Kind"
            value={tab}
            onChange={(chosen) => change({ tab: chosen })}
            tabs={tabs.map((value) => ({ value, label: labels[value] }))}
          />
        </div>
        <Paged query={streaks} empty={empty} clearFilters={filtered ? () => setView(null) : undefined}>
          {(items) => <Streaks streaks={items} />}
        </Paged>
      </Section>
    </Page>
  );
}

function Streaks({ streaks }: { streaks: Streak[] }) {
  const router = useRouter();
  const [cursorId, setCursorId] = useState<string>();
  const open = ({ rollbacks: [first], revision }: Streak) => first && router.push(placeOf(first, revision));
  const rowKeys = useRowKeys({ rows: streaks, cursorId, setCursorId, open });
  return (
    <ol aria-label="Rollbacks">
      {streaks.map((streak) => (
        <li key={streak.id} {...rowKeys(streak)} className="border-b cursor-row px-gutter py-3">
          <StreakView streak={streak} />
        </li>
      ))}
    </ol>
  );
}
