'use client';

import clsx from 'clsx';
import { useRouter } from 'next/navigation';
import { Fragment, type MouseEvent, type ReactNode, useState } from 'react';
import { useCommands } from './commands';
import { Checkbox } from './field';
import { type Breakpoint, useBreakpoints } from './use-breakpoints';
import { useRowKeys } from './use-row-keys';
import type { Selection } from './use-selection';
import { useSteadyRows } from './use-steady-rows';

export interface Column<Row> {
  header: string;
  /** For a column of buttons, whose header only a screen reader needs. */
  quiet?: boolean;
  /** A class such as `w-24`. Columns without one share the rest. */
  width?: string;
  align?: 'right';
  /** Shown only from this width of screen up. */
  from?: Breakpoint;
  cell: (row: Row) => ReactNode;
}

const cell = 'px-2 first:pl-4 last:pr-4 md:first:pl-6 md:last:pr-6';

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  /** Where a click or Enter leads. Put a `Link` in the row too, for a new tab and for screen readers. */
  href?: (row: Row) => string;
  /** In place of `href`. */
  onOpen?: (row: Row) => void;
  /** Shown under a row, across all columns. */
  expansion?: (row: Row) => ReactNode;
  selection?: Selection<Row>;
  /** What a screen reader calls a row's checkbox. */
  nameOf?: (row: Row) => string;
  /** Whether j, k, x and Enter work on this table: one on a screen at most. */
  keys?: boolean;
}

export function Table<Row extends { id: string }>(props: Props<Row>) {
  const { label, href, onOpen, expansion, selection, nameOf = (row) => row.id, keys = true } = props;
  const router = useRouter();
  const reaches = useBreakpoints();
  const columns = props.columns.filter(({ from }) => !from || reaches(from));
  const [ownCursorId, setOwnCursorId] = useState<string>();
  const { cursorId, setCursorId } = selection ?? { cursorId: ownCursorId, setCursorId: setOwnCursorId };
  const ticked = selection?.rows.length ?? 0;
  const steady = useSteadyRows(props.rows, ticked > 0);
  const rows = steady.map(({ row }) => row);
  const open = href ? (row: Row) => router.push(href(row)) : onOpen;
  const rowKeys = useRowKeys({ rows, cursorId, setCursorId, open, enabled: keys });

  const toggleCurrent = () =>
    rows.filter((row) => row.id === cursorId).forEach((row) => selection?.toggle(row));
  useCommands(
    selection && keys
      ? [
          { group: 'Lists', label: 'Select the row', keys: 'x', keyOnly: true, run: toggleCurrent },
          {
            group: 'Lists',
            label: 'Clear the selection',
            keys: 'Escape',
            keyOnly: true,
            run: selection.clear,
          },
        ]
      : [],
  );

  function click({ target, currentTarget }: MouseEvent, row: Row) {
    // Clicks in a row's menus bubble here through React's portals, and must not open the row.
    const onRow = currentTarget.contains(target as Node) && !(target as Element).closest('a, button, label');
    if (onRow && !getSelection()?.toString()) open?.(row);
  }

  const classesOf = ({ align }: Column<Row>) => clsx(cell, align && 'text-right tabular-nums');

  return (
    <table aria-label={label} className="w-full table-fixed">
      <thead>
        <tr className="h-8 border-b text-left text-xs whitespace-nowrap text-faint">
          {selection && (
            <th className="w-9 md:w-11">
              <Checkbox
                aria-label="Select all"
                className="h-8 pl-4 md:pl-6"
                checked={ticked > 0 && ticked >= props.rows.length}
                onChange={(event) => selection.set(event.target.checked ? props.rows : [])}
              />
            </th>
          )}
          {columns.map((column) => (
            <th key={column.header} className={clsx(classesOf(column), column.width, 'font-medium')}>
              <span className={clsx(column.quiet && 'sr-only')}>{column.header}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {steady.map(({ row, gone }) => {
          const below = expansion?.(row);
          return (
            <Fragment key={row.id}>
              <tr
                {...rowKeys(row)}
                title={gone ? 'No longer in this list' : undefined}
                onClick={(event) => click(event, row)}
                className={clsx(
                  'group/row h-10 cursor-row',
                  !below && 'border-b',
                  open && 'cursor-pointer',
                  selection?.has(row.id) ? 'bg-accent-soft!' : open && 'hover:bg-sunken dark:hover:bg-raised',
                  gone && 'text-faint line-through',
                )}
              >
                {selection && (
                  <td>
                    <Checkbox
                      aria-label={`Select ${nameOf(row)}`}
                      className="h-10 pl-4 md:pl-6"
                      checked={selection.has(row.id)}
                      onChange={() => selection.toggle(row)}
                    />
                  </td>
                )}
                {columns.map((column) => (
                  <td key={column.header} className={clsx(classesOf(column), 'truncate py-1.5')}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
              {below && (
                <tr className="border-b">
                  <td colSpan={columns.length + (selection ? 1 : 0)} className="px-gutter pb-3">
                    {below}
                  </td>
                </tr>
              )}
            </Fragment>
          );
        })}
      </tbody>
    </table>
  );
}
