'use client';

import clsx from 'clsx';
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import { terminalRuns } from './escapes';

const colours: Record<string, string> = {
  red: 'text-danger',
  green: 'text-ok',
  yellow: 'text-warn',
  blue: 'text-accent',
  cyan: 'text-accent',
  magenta: 'text-violet',
};

const stepLength = 50_000;

/** A program's output, from its end. It follows new lines until the reader scrolls up. */
export function Terminal({ text, label }: { text: string; label: string }) {
  const [shownLength, setShownLength] = useState(stepLength);
  const runs = useMemo(() => terminalRuns(text.slice(-shownLength)), [text, shownLength]);
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);

  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);

  return (
    <div
      ref={box}
      role="log"
      aria-label={label}
      aria-live="off"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
      className="max-h-96 overflow-y-auto rounded-md border bg-sunken p-3 font-mono text-xs wrap-anywhere whitespace-pre-wrap"
    >
      {text.length > shownLength && (
        <button
          type="button"
          className="mb-2 block font-sans link"
          onClick={() => setShownLength(shownLength * 4)}
        >
          Show earlier output
        </button>
      )}
      {runs.map(({ content, fg, decorations }, index) => (
        <span
          key={index}
          className={clsx(
            fg && colours[fg.replace(/^ansi-(bright-)?/, '')],
            decorations.includes('bold') && 'font-semibold',
          )}
        >
          {content}
        </span>
      ))}
    </div>
  );
}
