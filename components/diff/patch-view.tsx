'use client';

import clsx from 'clsx';
import { Fragment, memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { type PatchLine, readPatch } from '@/server/model/patch';
import { visible } from '@/server/model/visible';
import { highlight, type Piece } from './highlight';

export interface PatchProps {
  path: string;
  patch: string;
  /** Makes each line's number a button. */
  onComment?: ((line: PatchLine) => void) | undefined;
  /** What stands under a line. */
  below?: (line: PatchLine) => ReactNode;
}

const blockLines = 100;

/** The hunks of one file. Its lines are laid out in blocks, each when it comes near the screen. */
export default function PatchView({ patch, ...props }: PatchProps) {
  const blocks = useMemo(() => {
    const lines = readPatch(patch);
    // Line ends are worth showing only where they differ.
    const allCrlf = lines.every(({ sign, text }) => sign === '@' || sign === '\\' || text.endsWith('\r'));
    for (const line of lines) line.text = visible(allCrlf ? line.text.replace(/\r$/, '') : line.text);
    return Array.from({ length: Math.ceil(lines.length / blockLines) }, (_, index) =>
      lines.slice(index * blockLines, (index + 1) * blockLines),
    );
  }, [patch]);

  return (
    <div className="font-mono text-xs leading-5 [tab-size:4] [font-variant-ligatures:none]">
      {blocks.map((lines, index) => (
        <Block key={index} lines={lines} {...props} />
      ))}
    </div>
  );
}

function Block({ lines, path, onComment, below }: Omit<PatchProps, 'patch'> & { lines: PatchLine[] }) {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setNear(true),
      { rootMargin: '1000px' },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const notes = lines.map((line) => below?.(line));
  const isLaidOut = isNear || notes.some(Boolean);
  const pieces = useMemo(() => (isLaidOut ? highlight(lines, path) : undefined), [isLaidOut, lines, path]);

  return (
    <div
      ref={element}
      className="[content-visibility:auto]"
      style={{ containIntrinsicBlockSize: `auto ${lines.length * 1.25}rem` }}
    >
      {pieces ? (
        lines.map((line, index) => (
          <Fragment key={index}>
            <Line line={line} pieces={pieces.get(line)} onComment={onComment} />
            {notes[index]}
          </Fragment>
        ))
      ) : (
        // Plain text costs next to nothing, and the browser's search finds it.
        <div className="pr-3 pl-16 wrap-anywhere whitespace-pre-wrap md:pl-27">
          {lines.map(({ text }) => `${text}\n`).join('')}
        </div>
      )}
    </div>
  );
}

const Line = memo(function Line({
  line,
  pieces,
  onComment,
}: Pick<PatchProps, 'onComment'> & { line: PatchLine; pieces?: Piece[] }) {
  const { sign, text } = line;
  if (!pieces) return <div className="truncate bg-sunken px-3 text-faint">{text}</div>;

  const Mark = sign === '+' ? 'ins' : 'del';
  const gutter = 'flex shrink-0 items-start text-right text-faint select-none';
  const numbers = (
    <>
      <span className="w-11 max-md:hidden">{line.old}</span>
      <span className={clsx('w-11', sign === '-' && 'md:invisible')}>{line.new ?? line.old}</span>
      <span className="w-5 text-center">{sign === '-' ? '−' : sign}</span>
    </>
  );
  return (
    <div className={clsx('flex pr-3', sign === '+' && 'bg-ok-soft', sign === '-' && 'bg-danger-soft')}>
      {onComment ? (
        <button
          type="button"
          aria-label={`Comment on ${sign === '-' ? 'removed ' : ''}line ${line.new ?? line.old}`}
          title="Comment on this line"
          className={clsx(gutter, '-outline-offset-2 hover:bg-accent-soft hover:text-accent')}
          onClick={() => onComment(line)}
        >
          {numbers}
        </button>
      ) : (
        <span className={gutter}>{numbers}</span>
      )}
      <span className="min-w-0 wrap-anywhere whitespace-pre-wrap">
        {pieces.map(({ text, colour, changed }, index) =>
          changed ? (
            <Mark key={index} className={clsx('no-underline', sign === '+' ? 'bg-ok/20' : 'bg-danger/20')}>
              {text}
            </Mark>
          ) : colour ? (
            <span key={index} className={clsx(colour, colour === 'text-faint' && 'italic')}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </span>
    </div>
  );
});
