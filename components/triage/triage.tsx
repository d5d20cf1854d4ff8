'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleCheck, History, Unplug } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { FindingList } from '@/server/model/finding';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { ButtonLink } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { Page, Section } from '../ui/page';
import { Findings } from './findings';
import { FirstSteps } from './first-steps';
import { Queues } from './queues';
import { RestoreNotice } from './restore-notice';
import { SourceFilter, useSources } from './source-filter';

function headline({ total, stoppedCount }: FindingList): string | undefined {
  if (total === 0) return undefined;
  const stop = total === 1 ? 'stops' : 'stop';
  return `${plural(total, 'cause')} ${stop} ${stoppedCount > 0 ? plural(stoppedCount, 'task') : 'no task yet'}`;
}

const NoFindings = ({ unservedCount }: FindingList) =>
  unservedCount > 0 ? (
    <Notice icon={Unplug} title="Nothing is stuck yet">
      {plural(unservedCount, 'task is', 'tasks are')} ready with no daemon to claim{' '}
      {unservedCount === 1 ? 'it' : 'them'}. That becomes a finding if it lasts.
    </Notice>
  ) : (
    <Notice icon={CircleCheck} tone="ok" title="Nothing is stuck">
      Every unfinished task is moving, or is parked on purpose.
    </Notice>
  );

/** `runbook` holds the Markdown of each cause's entry. */
export function Triage({ runbook }: { runbook: Record<string, string> }) {
  const [sourceId, setSourceId] = useQueryState('source');
  const sources = useSources();
  const { data: counts } = useQuery(trpc.counts.queryOptions());
  const findings = useQuery(
    trpc.findings.list.queryOptions(sourceId ? { sourceId } : undefined, {
      placeholderData: keepPreviousData,
    }),
  );
  const queues = useQuery(trpc.queues.list.queryOptions());

  if (counts?.untouched && !findings.data?.total) {
    return (
      <Page title="Triage">
        <RestoreNotice className="px-gutter py-3" />
        <FirstSteps />
      </Page>
    );
  }

  return (
    <Page
      title="Triage"
      summary={findings.data && headline(findings.data)}
      actions={
        <>
          <SourceFilter value={sourceId} onChange={(id) => void setSourceId(id)} />
          <ButtonLink href={paths.findingHistory()} icon={History} variant="ghost">
            History
          </ButtonLink>
        </>
      }
    >
      <RestoreNotice className="border-b px-gutter py-3" />
      <Loaded query={findings}>
        {(list) => (
          <>
            <Findings list={list} runbook={runbook} />
            {list.total === 0 && <NoFindings {...list} />}
          </>
        )}
      </Loaded>
      {findings.data && queues.data?.items.length !== 0 && (
        <div className="pb-8">
          <Section title="Queues" summary="Charts cover the last hour" flush>
            <Loaded query={queues}>
              {({ items }) => (
                <Queues
                  queues={items.filter((queue) => !sourceId || queue.sourceId === sourceId)}
                  sources={sources}
                />
              )}
            </Loaded>
          </Section>
        </div>
      )}
    </Page>
  );
}
