'use client';

import { useQuery } from '@tanstack/react-query';
import { CornerDownRight, Radio } from 'lucide-react';
import { Fragment } from 'react';
import type { Explanation, Link as ChainLink } from '@/server/model/finding';
import { besideQuestion } from '@/server/model/question';
import { TaskState } from '@/server/model/task';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import { type Outputs, trpc } from '../data/trpc';
import { AskedText } from '../questions/asked';
import { looks } from '../states/looks';
import { State, StateIcon } from '../states/state';
import { Advice } from '../triage/finding-detail';
import { Remedies } from '../triage/remedies';
import { plainText } from '../ui/escapes';
import { Link } from '../ui/link';
import { Loaded } from '../ui/loaded';
import { Verbatim } from '../ui/value';

/** The server keeps this many links at the root's end of a chain that it shortens. */
const keptAtRoot = 10;

function Step({ link: { kind, id, title, state, note } }: { link: ChainLink }) {
  const taskState = TaskState.safeParse(state).data;
  return (
    <li className="flex gap-2">
      <CornerDownRight className="mt-0.75 text-faint" />
      {kind === 'task' && taskState ? (
        <StateIcon look={looks.task[taskState]} className="mt-0.75" />
      ) : (
        <Radio className="mt-0.75 text-faint" />
      )}
      <p className="line-clamp-2 wrap-anywhere">
        <Link href={paths[kind](id)} className="mr-2 font-medium link">
          {title}
        </Link>
        <span className="text-muted">{plainText(note)}</span>
      </p>
    </li>
  );
}

function Chain({ chain, omittedLinks }: Explanation) {
  const ahead = chain.slice(1);
  return (
    <ol aria-label="The way to the root" className="space-y-1.5">
      {ahead.map((link, index) => (
        <Fragment key={link.id}>
          {omittedLinks > 0 && index === ahead.length - keptAtRoot && (
            <li className="pl-5.5 text-faint">… and {plural(omittedLinks, 'link')} more …</li>
          )}
          <Step link={link} />
        </Fragment>
      ))}
    </ol>
  );
}

/** Why an unfinished task is not moving, the way to the root, and what would fix that. */
export function Why({ task: { id, block } }: { task: Outputs['tasks']['get'] }) {
  const query = useQuery(trpc.findings.explain.queryOptions({ id }));
  return (
    <Loaded query={query}>
      {(explanation) => {
        const { verdict, summary, chain, finding } = explanation;
        // A mirrored run can have finished and still be in a finding.
        if (verdict === 'finished' && !finding) return null;
        const evidence = finding && besideQuestion(finding).join(' ');
        return (
          <section aria-label="Why" className="mx-4 mt-6 overflow-hidden rounded-lg border md:mx-6">
            <div className="space-y-3 p-4">
              <div>
                <h2 className="text-xs font-medium text-muted">
                  <State look={looks.verdict[verdict]} />
                </h2>
                <p className="mt-1 text-base font-medium wrap-anywhere">
                  {plainText(finding?.summary ?? summary)}
                </p>
              </div>
              {finding?.question && <AskedText scrolls asked={finding.question} />}
              {block && !finding?.question && !summary.includes(block.reason) && (
                <blockquote className="border-l-2 border-edge pl-3">
                  <Verbatim text={block.reason} />
                </blockquote>
              )}
              {evidence && <p className="wrap-anywhere text-muted">{plainText(evidence)}</p>}
              {chain.length > 1 && <Chain {...explanation} />}
            </div>
            {finding && (
              <div className="space-y-3 border-t bg-sunken px-4 py-3">
                <div className="flex flex-wrap items-center gap-1.5">
                  {verdict === 'held_up' && <span className="mr-1 text-muted">At the root:</span>}
                  <Remedies finding={finding} />
                  <Link href={paths.finding(finding.key)} className="ml-auto text-muted link">
                    {finding.taskCount > 1
                      ? `One cause stops ${plural(finding.taskCount, 'task')}`
                      : 'See in Triage'}
                  </Link>
                </div>
                {finding.advice && <Advice {...finding.advice} />}
              </div>
            )}
          </section>
        );
      }}
    </Loaded>
  );
}
