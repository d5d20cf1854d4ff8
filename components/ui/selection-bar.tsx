'use client';

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import type { Selection } from './use-selection';

interface Props<Row> {
  selection: Selection<Row>;
  /** Offers to select everything that matches: for when the list has more than it shows. */
  offerEverything?: boolean;
  children: ReactNode;
}

/** Floats over a list while rows are ticked, so that nothing shifts to make room for it. */
export function SelectionBar<Row>({ selection, offerEverything, children }: Props<Row>) {
  const { rows, everything, set, clear } = selection;
  if (rows.length === 0) return null;
  return (
    <div className="pointer-events-none sticky bottom-[calc(2.5rem+var(--toast-room))] z-20 mt-auto flex justify-center px-2 pt-4">
      <div
        role="group"
        aria-label="Selection"
        className="pointer-events-auto flex flex-wrap items-center justify-center gap-1.5 rounded-xl border border-edge bg-raised p-2 shadow-overlay"
      >
        <span className="px-2 font-medium tabular-nums">
          {everything ? 'Everything that matches' : `${rows.length.toLocaleString('en')} selected`}
        </span>
        {offerEverything && !everything && (
          <button type="button" className="mr-2 text-muted link" onClick={() => set(rows, true)}>
            Select everything that matches
          </button>
        )}
        {children}
        <Button variant="ghost" icon={X} aria-label="Clear the selection" onClick={clear} />
      </div>
    </div>
  );
}
