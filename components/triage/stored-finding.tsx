'use client';

import { useQuery } from '@tanstack/react-query';
import { Siren } from 'lucide-react';
import type { ReactNode } from 'react';
import type { StoredFindingDetail } from '@/server/model/finding-history';
import { plural } from '@/server/model/text';
import { auditKinds } from '../audit/kinds';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { looks } from '../states/looks';
import { StateBadge, StateIcon } from '../states/state';
import { Age, exactTime } from '../ui/age';
import { ButtonLink } from '../ui/button';
import { plainText } from '../ui/escapes';
import { Link } from '../ui/link';
import { Loaded } from '../ui/loaded';
import { Detail, Facts, Page, Section } from '../ui/page';
import { FindingEnd, lookOf } from './finding-end';

const Step = ({ icon, time, children }: { icon: ReactNode; time: string; children: ReactNode }) => (
  <li className="flex gap-2.5 px-3 py-2">
    <span className="mt-0.75">{icon}</span>
    <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
    <Age time={time} as="ago" className="text-muted" />
  </li>
);

function Story({ finding }: { finding: StoredFindingDetail }) {
  const { severity, openedAt, clearedAt, actions, fixedBy } = finding;
  return (
    <ol className="divide-y rounded-md border">
      <Step icon={<StateIcon look={looks.severity[severity]} />} time={openedAt}>
        <span className="font-medium">Opened</span>
      </Step>
      {actions.map(({ id, type, actor, summary, reason, createdAt }) => {
        const { icon: Icon, label } = auditKinds[type];
        return (
          <Step key={id} icon={<Icon className="text-faint" />} time={createdAt}>
            <Link href={paths.action(id)} className="font-medium link">
              {label}
            </Link>{' '}
            by {actor}. <span className="text-muted">{summary}</span>
            {reason && <p className="text-muted">“{reason}”</p>}
          </Step>
        );
      })}
      {clearedAt && (
        <Step icon={<StateIcon look={lookOf(finding)} />} time={clearedAt}>
          <span className="font-medium">{lookOf(finding).label}</span>
          <p className="text-muted">
            {fixedBy ? `Just after that action by ${fixedBy.actor}.` : <FindingEnd finding={finding} />}
          </p>
        </Step>
      )}
    </ol>
  );
}

function FindingFacts({ finding }: { finding: StoredFindingDetail }) {
  const { key, cause, source, since, openedAt, clearedAt, peakCount, daemons } = finding;
  return (
    <Facts
      facts={{
        Cause: cause,
        Source: source?.name,
        Began: exactTime(since),
        Opened: exactTime(openedAt),
        Cleared: clearedAt && exactTime(clearedAt),
        'Open for': <Age time={openedAt} until={clearedAt} />,
        'At its worst': peakCount > 0 && plural(peakCount, 'task'),
        Daemons:
          daemons.length > 0 &&
          daemons.map(({ id, name }) => (
            <Link key={id} href={paths.daemon(id)} className="mr-2 link">
              {name}
            </Link>
          )),
        Before: (
          <Link href={paths.findingHistory(key)} className="link">
            Each time it was open
          </Link>
        ),
      }}
    />
  );
}

export function StoredFindingPage({ id }: { id: string }) {
  const query = useQuery(trpc.findings.stored.queryOptions({ id }));
  const { data } = query;
  return (
    <Page
      title={data ? plainText(data.summary) : 'Finding'}
      parent={{ label: 'History', href: paths.findingHistory() }}
      summary={data && <StateBadge look={lookOf(data)} />}
      actions={
        data?.clearedAt === null && (
          <ButtonLink href={paths.finding(data.key)} icon={Siren}>
            See in Triage
          </ButtonLink>
        )
      }
    >
      <Loaded query={query}>
        {(finding) => (
          <Detail aside={<FindingFacts finding={finding} />}>
            <Section title="What happened">
              <Story finding={finding} />
            </Section>
            <Section title="As it was last seen">
              <div className="space-y-1.5 wrap-anywhere">
                <p>{plainText(finding.summary)}</p>
                {finding.evidence.map((sentence) => (
                  <p key={sentence} className="text-muted">
                    {plainText(sentence)}
                  </p>
                ))}
                {finding.tasks.map(({ id, title }) => (
                  <Link key={id} href={paths.task(id)} className="block w-fit max-w-full truncate link">
                    {title}
                  </Link>
                ))}
                {finding.taskCount > finding.tasks.length && (
                  <p className="text-faint">
                    and {(finding.taskCount - finding.tasks.length).toLocaleString('en')} more
                  </p>
                )}
              </div>
            </Section>
          </Detail>
        )}
      </Loaded>
    </Page>
  );
}
