'use client';

import clsx from 'clsx';
import { structuredPatch } from 'diff';
import { ChevronRight } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useMemo, useState } from 'react';
import { visibleLine } from '@/server/model/visible';
import { Badge } from '../ui/badge';
import type { PatchProps } from './patch-view';

// The grammars are loaded only by a page that shows a diff.
const PatchView = lazy(() => import('./patch-view'));

interface Props extends Omit<PatchProps, 'patch'> {
  /** Null where there are no lines to show. */
  patch: string | null;
  oldPath?: string | null;
  labels?: string[];
  additions: number;
  deletions: number;
  /** Opens it although it is large, as a comment on it does. */
  important?: boolean;
  /** Stands in for a patch that is null. */
  children?: ReactNode;
}

const [mostOpenLines, mostOpenLength] = [500, 100_000];

export const LineCounts = ({ additions, deletions }: Pick<Props, 'additions' | 'deletions'>) => (
  <span className="shrink-0 font-mono text-xs whitespace-nowrap">
    <span className="text-ok">+{additions.toLocaleString('en')}</span>{' '}
    <span className="text-danger">−{deletions.toLocaleString('en')}</span>
  </span>
);

/** One file's changes. A large one, and one with no lines to show, starts folded. */
export function FileDiff({
  patch,
  oldPath,
  labels = [],
  additions,
  deletions,
  important,
  children,
  ...props
}: Props) {
  const isLarge = additions + deletions > mostOpenLines || (patch?.length ?? 0) > mostOpenLength;
  const [chosen, setOpen] = useState<boolean>();
  const isOpen = chosen ?? (patch !== null && (important || !isLarge));
  const path = visibleLine(props.path);

  return (
    <div role="group" aria-label={path} className="overflow-clip rounded-md border">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex w-full items-center gap-2 bg-sunken px-2.5 py-1.5 text-left -outline-offset-2 hover:bg-hover"
      >
        <ChevronRight className={clsx('text-faint', isOpen && 'rotate-90')} />
        <span className="min-w-0 flex-1 font-mono text-xs font-medium wrap-anywhere">
          {oldPath && <span className="font-normal text-faint">{visibleLine(oldPath)} → </span>}
          {path}
        </span>
        <span className="flex flex-wrap items-center justify-end gap-1.5 max-md:max-w-1/2">
          {[...labels, ...(isLarge ? ['Large'] : [])].map((label) => (
            <Badge key={label}>{label}</Badge>
          ))}
          {additions + deletions > 0 && <LineCounts additions={additions} deletions={deletions} />}
        </span>
      </button>
      {isOpen && (
        <div className="border-t">
          {patch === null ? (
            <div className="space-y-2 px-3 py-2 text-muted">{children}</div>
          ) : (
            <Suspense fallback={<div style={{ height: `${(additions + deletions) * 1.25}rem` }} />}>
              <PatchView patch={patch} {...props} />
            </Suspense>
          )}
        </div>
      )}
    </div>
  );
}

/** Past this, finding the changes would stall the page, so the whole text is shown as replaced. */
const longestSearchMs = 200;

/** The changes between two texts of a file. `oldText` is null for a new one. */
export function TextDiff({
  path,
  oldText,
  newText,
}: {
  path: string;
  oldText: string | null;
  newText: string;
}) {
  const diff = useMemo(() => {
    const compare = (before: string, after: string) =>
      structuredPatch('', '', before, after, '', '', { context: 3, timeout: longestSearchMs })?.hunks;
    const signed = (sign: string, text: string | null) =>
      text
        ? text
            .replace(/\n$/, '')
            .split('\n')
            .map((line) => sign + line)
        : [];
    const [removed, added] = [signed('-', oldText), signed('+', newText)];
    const hunks = (oldText !== null && compare(oldText, newText)) || [
      {
        oldStart: 1,
        oldLines: removed.length,
        newStart: 1,
        newLines: added.length,
        lines: [...removed, ...added],
      },
    ];
    const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      // An agent often gives only the part of a file that it replaced, which ends in no newline.
      ...lines.filter((line) => !line.startsWith('\\')),
    ]);
    const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
    return { patch: lines.join('\n') || null, additions: count('+'), deletions: count('-') };
  }, [oldText, newText]);

  return (
    <FileDiff path={path} labels={oldText === null ? ['New'] : []} {...diff}>
      The text is the same.
    </FileDiff>
  );
}
