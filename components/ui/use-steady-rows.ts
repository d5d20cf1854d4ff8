import { useState } from 'react';

/**
 * While `frozen`, rows keep their places: one that changes is updated where it stands, one that leaves the list
 * stays and is marked `gone`, and new ones join at the end.
 */
export function useSteadyRows<Row extends { id: string }>(rows: Row[], frozen: boolean) {
  const [held, setHeld] = useState<Row[]>();
  if (frozen !== Boolean(held)) setHeld(frozen ? rows : undefined);
  if (!frozen || !held) return rows.map((row) => ({ row, gone: false }));

  const fresh = new Map(rows.map((row) => [row.id, row]));
  const known = new Set(held.map((row) => row.id));
  const all = [...held, ...rows.filter((row) => !known.has(row.id))];
  if (all.length > held.length) setHeld(all);
  return all.map((row) => ({ row: fresh.get(row.id) ?? row, gone: !fresh.has(row.id) }));
}
