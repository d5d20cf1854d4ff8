'use client';

import { useMemo, useState } from 'react';
import { plural } from '@/server/model/text';
import { Callout } from '../ui/callout';
import { Select } from '../ui/field';
import { Entries } from './entries';
import { Steer } from './steer';
import { type Entry, useTranscript } from './use-transcript';

const views = {
  all: { label: 'Everything', keeps: () => true },
  messages: { label: 'Messages', keeps: ({ role }) => role !== null },
  edits: { label: 'Edits', keeps: ({ kind }) => kind === 'edit' },
  failed: { label: 'Failed calls', keeps: ({ status }) => status === 'error' },
  decided: { label: 'Permissions', keeps: ({ decision }) => decision !== null },
} satisfies Record<string, { label: string; keeps: (entry: Entry) => boolean }>;
type View = keyof typeof views;

/** A shorter transcript is read whole. */
const filteredFrom = 20;

/** What an attempt's agent said and did. An attempt that has recorded nothing shows nothing. */
export function Transcript({
  attempt,
}: {
  attempt: { id: string; taskId: string; number: number; live: boolean };
}) {
  const { id, taskId, number, live } = attempt;
  const { data, error } = useTranscript(id);
  const [view, setView] = useState<View>('all');
  const entries = useMemo(() => data?.rows.filter(views[view].keeps) ?? [], [data?.rows, view]);
  if (!data)
    return error && <Callout tone="danger">The transcript could not be loaded: {error.message}</Callout>;
  if (data.rows.length === 0) return null;

  const calls = data.rows.filter(({ role }) => role === null);
  const failed = calls.filter(views.failed.keeps).length;
  return (
    <section aria-label="Transcript" className="space-y-1.5">
      <div className="flex min-h-7 items-center justify-between gap-3">
        <p className="text-xs text-faint">
          <span className="font-medium text-muted">Transcript</span> · {plural(calls.length, 'tool call')}
          {failed > 0 && `, ${failed.toLocaleString('en')} failed`}
        </p>
        {data.rows.length >= filteredFrom && (
          <Select<View>
            compact
            aria-label="Show"
            value={view}
            onChange={setView}
            options={Object.entries(views).map(([value, { label }]) => ({ value: value as View, label }))}
          />
        )}
      </div>
      {entries.length > 0 ? (
        <Entries key={view} entries={entries} live={live} label={`Transcript of attempt ${number}`} />
      ) : (
        <p className="rounded-md border px-3 py-2 text-faint">It has none of those.</p>
      )}
      {live && <Steer taskId={taskId} comments={data.comments} />}
    </section>
  );
}
