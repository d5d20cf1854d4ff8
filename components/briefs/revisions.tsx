'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import { parseAsInteger, useQueryStates } from 'nuqs';
import type { Revision } from '@/server/model/brief';
import { trpc } from '../data/trpc';
import { Age } from '../ui/age';
import { Badge } from '../ui/badge';
import { Select } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { Paged, paging, useItems } from '../ui/paged';
import { Prose } from '../ui/value';
import { Diff } from './diff';
import { Revert } from './revert';
import { RevisionAttempts } from './revision-attempts';
import { type Brief, useRevision } from './use-revision';

const params = { revision: parseAsInteger, against: parseAsInteger };

function Entry({
  revision,
  newest,
  chosen,
  choose,
}: {
  revision: Revision;
  newest: boolean;
  chosen: boolean;
  choose: () => void;
}) {
  const { number, revertedTo, note, author, createdAt } = revision;
  return (
    <li>
      <button
        type="button"
        aria-current={chosen}
        onClick={choose}
        className="w-full border-b px-gutter py-2.5 text-left -outline-offset-2 hover:bg-sunken aria-[current=true]:bg-hover aria-[current=true]:shadow-[inset_2px_0_var(--color-accent)]"
      >
        <span className="flex items-center gap-2 font-medium">
          Revision {number} {newest && <Badge tone="accent">Current</Badge>}
          {revertedTo && <Badge tone="warn">Restores {revertedTo}</Badge>}
        </span>
        {note && <span className="line-clamp-2 wrap-anywhere text-muted">{note}</span>}
        <span className="block truncate text-faint">
          {author} · <Age time={createdAt} as="ago" />
        </span>
      </button>
    </li>
  );
}

export function Revisions({ brief }: { brief: Brief }) {
  const [view, setView] = useQueryStates(params);
  const list = useInfiniteQuery(
    trpc.briefs.revisions.infiniteQueryOptions({ id: brief.id, limit: 20 }, paging),
  );
  const within = (number: number) => Math.max(0, Math.min(brief.revision, number));
  const number = within(view.revision ?? brief.revision) || 1;
  const against = within(view.against ?? number - 1);
  const [shown, other] = [useRevision(brief.id, number), useRevision(brief.id, against)];
  const others = [...new Set([...useItems(list).map((revision) => revision.number), against, 0])].filter(
    (other) => other !== number,
  );

  return (
    <div className="flex flex-1 flex-col lg:flex-row">
      <div className="shrink-0 max-lg:max-h-64 max-lg:overflow-y-auto lg:w-80 lg:border-r">
        <Paged query={list} empty={null}>
          {(revisions) => (
            <ol aria-label="Revisions">
              {revisions.map((revision) => (
                <Entry
                  key={revision.number}
                  revision={revision}
                  newest={revision.number === brief.revision}
                  chosen={revision.number === number}
                  choose={() => void setView({ revision: revision.number, against: null })}
                />
              ))}
            </ol>
          )}
        </Paged>
      </div>
      <div className="min-w-0 flex-1 space-y-3 px-gutter py-4">
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="font-semibold">Revision {number}</h2>
          {brief.revision > 1 && (
            <Select
              compact
              aria-label="Compare with"
              className="mr-auto"
              value={String(against)}
              options={others.map((other) => ({
                value: String(other),
                label: other ? `Compared with revision ${other}` : 'Whole text',
              }))}
              onChange={(chosen) => void setView({ revision: number, against: Number(chosen) })}
            />
          )}
          {shown.data && number < brief.revision && (
            <Revert key={number} brief={brief} to={shown.data} onDone={() => void setView(null)} />
          )}
        </div>
        <Loaded query={shown}>
          {(after) =>
            after && (
              <Loaded query={other}>
                {(before) => (before ? <Diff before={before} after={after} /> : <Prose text={after.body} />)}
              </Loaded>
            )
          }
        </Loaded>
        {!brief.sourceName && <RevisionAttempts key={number} id={brief.id} revision={number} />}
      </div>
    </div>
  );
}
