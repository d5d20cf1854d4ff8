import { useId } from 'react';
import { type Command, useCommands } from './commands';

interface Options<Row> {
  rows: Row[];
  cursorId: string | undefined;
  setCursorId: (id: string | undefined) => void;
  open?: ((row: Row) => void) | undefined;
  /** Off for all but one list of a screen. */
  enabled?: boolean;
}

/** Moves through a list with j, k and Enter. Spread what it returns on each row, with the class `cursor-row`. */
export function useRowKeys<Row extends { id: string }>({
  rows,
  cursorId,
  setCursorId,
  open,
  enabled = true,
}: Options<Row>) {
  const listId = useId();
  const index = rows.findIndex((row) => row.id === cursorId);
  const current = rows[index];

  function move(step: number) {
    const row = rows[Math.max(0, Math.min(rows.length - 1, index + step))];
    if (!row) return;
    setCursorId(row.id);
    const element = document.getElementById(`${listId}${row.id}`);
    element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: 'nearest' });
  }

  const key = (keys: string, label: string, run: () => void): Command => ({
    group: 'Lists',
    label,
    keys,
    keyOnly: true,
    run,
  });
  useCommands(
    enabled
      ? [
          key('j', 'Next row', () => move(1)),
          key('k', 'Previous row', () => move(-1)),
          ...(open ? [key('Enter', 'Open the row', () => current && open(current))] : []),
        ]
      : [],
  );

  return (row: Row) => ({
    id: `${listId}${row.id}`,
    tabIndex: -1,
    'data-cursor': row.id === cursorId || undefined,
  });
}
