'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { parseExact } from '@/server/model/json';
import { visibleLine } from '@/server/model/visible';
import { client, trpc } from '../data/trpc';
import { TextDiff } from '../diff/file-diff';
import { Loaded } from '../ui/loaded';
import { Terminal } from '../ui/terminal';
import { Prose, Value } from '../ui/value';
import { Decision } from './decision';

const Labelled = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="space-y-1">
    <div className="text-xs text-faint">{label}</div>
    {children}
  </div>
);

function structured(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? parseExact(text) : undefined;
  } catch {
    return undefined;
  }
}

/** What is not JSON is a program's text, and never Markdown. */
function Text({ label, text }: { label: string; text: string }) {
  if (text === '') return null;
  const value = structured(text);
  return (
    <Labelled label={label}>
      {value ? <Value value={value} /> : <Terminal text={text} label={label} />}
    </Labelled>
  );
}

interface Props {
  id: string;
  running: boolean;
  withDecision?: boolean;
}

/** An entry's input, output and diffs. One that has ended cannot change, and is not loaded again. */
export function EntryContents({ id, running, withDecision }: Props) {
  const query = useQuery({
    queryKey: running ? trpc.transcript.entry.queryKey({ id }) : ['ended entry', id],
    queryFn: () => client.transcript.entry.query({ id }),
    placeholderData: keepPreviousData,
  });
  if (query.data === null)
    return <p className="text-faint">Its contents are past their retention, and gone.</p>;
  return (
    <Loaded query={query}>
      {(entry) =>
        entry?.isMessage ? (
          <Prose text={entry.input || entry.output} />
        ) : (
          entry && (
            <div className="space-y-2">
              {withDecision && entry.decision && <Decision decision={entry.decision} />}
              {entry.diffs.map(({ path, oldText = null, newText, omitted }, index) =>
                omitted ? (
                  <p key={index} className="text-xs text-faint">
                    The change to {visibleLine(path)} was too large to keep.
                  </p>
                ) : (
                  <TextDiff key={index} path={path} oldText={oldText} newText={newText} />
                ),
              )}
              <Text label="Input" text={entry.input} />
              <Text label="Output" text={entry.output} />
              {!entry.output && entry.diffs.length === 0 && (
                <p className="text-xs text-faint">No output{running && ' so far'}.</p>
              )}
            </div>
          )
        )
      }
    </Loaded>
  );
}
