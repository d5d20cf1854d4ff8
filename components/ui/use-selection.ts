import { useState } from 'react';

export interface Selection<Row> {
  /** The ticked rows, as they are now or were last seen. */
  rows: Row[];
  /** Everything that matches the filter is meant, on the page or not. */
  everything: boolean;
  has: (id: string) => boolean;
  toggle: (row: Row) => void;
  set: (rows: Row[], everything?: boolean) => void;
  clear: () => void;
  /** The row that the keyboard is on. */
  cursorId: string | undefined;
  setCursorId: (id: string | undefined) => void;
  /** What a key acts on: the ticked rows, or else the one under the cursor. */
  targets: Row[];
}

/** A selection among `rows`. It ends when `filter` changes, so that nothing unseen stays ticked. */
export function useSelection<Row extends { id: string }>(rows: Row[], filter: unknown): Selection<Row> {
  const scope = JSON.stringify(filter);
  const none = { scope, ticked: [] as Row[], everything: false };
  const [state, setState] = useState(none);
  const [cursorId, setCursorId] = useState<string>();
  if (state.scope !== scope) setState(none);

  const fresh = new Map(rows.map((row) => [row.id, row]));
  const ticked = state.everything ? rows : state.ticked.map((row) => fresh.get(row.id) ?? row);
  const ids = new Set(ticked.map((row) => row.id));
  const set = (chosen: Row[], everything = false) => setState({ scope, ticked: chosen, everything });

  return {
    rows: ticked,
    everything: state.everything,
    has: (id) => ids.has(id),
    toggle: (row) => set(ids.has(row.id) ? ticked.filter(({ id }) => id !== row.id) : [...ticked, row]),
    set,
    clear: () => set([]),
    cursorId,
    setCursorId,
    targets: ticked.length > 0 ? ticked : rows.filter((row) => row.id === cursorId),
  };
}
