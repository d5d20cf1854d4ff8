'use client';

import clsx from 'clsx';
import { Fragment, useMemo, useState } from 'react';
import { plural } from '@/server/model/text';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { plainText } from '../ui/escapes';
import { Prose } from '../ui/value';
import { type DiffLine, diffLines } from './diff-lines';

interface Text {
  title: string;
  body: string;
}

const linesAtOnce = 400;

function Line({ line: { sign, number, pieces } }: { line: DiffLine }) {
  const Mark = sign === '+' ? 'ins' : 'del';
  return (
    <div className={clsx('flex pr-3', sign === '+' && 'bg-ok-soft', sign === '-' && 'bg-danger-soft')}>
      <span className="w-10 shrink-0 text-right text-faint select-none">{number}</span>
      <span className="w-7 shrink-0 text-center text-muted select-none">{sign === '-' ? '−' : sign}</span>
      <span className="min-w-0 wrap-anywhere whitespace-pre-wrap">
        {pieces.map(({ text, changed }, index) =>
          changed ? (
            <Mark
              key={index}
              className={clsx('rounded-xs no-underline', sign === '+' ? 'bg-ok/20' : 'bg-danger/20')}
            >
              {plainText(text)}
            </Mark>
          ) : (
            plainText(text)
          ),
        )}
      </span>
    </div>
  );
}

export function Diff({ before, after }: { before: Text; after: Text }) {
  const lines = useMemo(() => diffLines(before.body, after.body), [before.body, after.body]);
  const [shown, setShown] = useState(linesAtOnce);
  const count = (sign: string) => lines?.filter((line) => line.sign === sign).length ?? 0;

  return (
    <div role="group" aria-label="Changes" className="space-y-3">
      {before.title !== after.title && (
        <p className="wrap-anywhere text-muted">
          Title: <del>{before.title}</del> →{' '}
          <ins className="font-medium text-ink no-underline">{after.title}</ins>
        </p>
      )}
      {!lines && (
        <>
          <Callout>Too many lines changed to compare. This is the newer text.</Callout>
          <Prose text={after.body} />
        </>
      )}
      {lines?.length === 0 && <p className="text-faint">The text is the same.</p>}
      {lines && lines.length > 0 && (
        <div className="overflow-hidden rounded-md border">
          <p className="border-b bg-sunken px-3 py-1.5 text-xs text-muted">
            {plural(count('+'), 'line')} added, {count('-').toLocaleString('en')} removed
          </p>
          <div className="py-1 font-mono text-xs leading-5">
            {lines.slice(0, shown).map((line, index) => (
              <Fragment key={index}>
                {line.afterGap && <div className="w-10 text-right text-faint select-none">⋯</div>}
                <Line line={line} />
              </Fragment>
            ))}
          </div>
        </div>
      )}
      {lines && lines.length > shown && (
        <Button onClick={() => setShown(shown + linesAtOnce)}>Show more</Button>
      )}
    </div>
  );
}
