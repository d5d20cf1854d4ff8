import clsx from 'clsx';
import { visiblePieces } from '@/server/model/visible';

/** Past this many hidden characters they are still named, but no longer each an element of the page. */
const mostMarks = 2000;

/** Text that a person approves: letter for letter, never folded, and with each hidden character named. */
export function Exact({ text, code, className }: { text: string; code?: boolean; className?: string }) {
  const pieces = visiblePieces(text);
  return (
    <div
      // Letters of a right-to-left script would otherwise change the order in which a command reads.
      dir={code ? 'ltr' : 'auto'}
      className={clsx(
        'wrap-anywhere whitespace-break-spaces',
        code && 'font-mono text-xs [unicode-bidi:bidi-override]',
        className,
      )}
    >
      {pieces.map(({ named, text }, index) =>
        !named ? (
          text
        ) : index > mostMarks ? (
          `⟨${text}⟩`
        ) : (
          <mark
            key={index}
            title="A hidden character"
            className="mx-px rounded-sm border border-warn bg-transparent px-0.5 font-mono text-xs whitespace-nowrap text-warn"
          >
            {text}
          </mark>
        ),
      )}
    </div>
  );
}
