import { isDeepStrictEqual } from 'node:util';
import { type MirrorRows, noRows } from '../mirror';

type Row = Record<string, unknown>;

/**
 * `added` has the rows that are new or changed. `removed` has those that are gone, and the old form of the
 * changed.
 */
export function differences(before: MirrorRows, after: MirrorRows) {
  const [added, removed] = [noRows(), noRows()];
  for (const name of Object.keys(added) as (keyof MirrorRows)[]) {
    const unmatched = new Map((before[name] as Row[]).map((row) => [keyOf(row), row]));
    const changed = (after[name] as Row[]).filter((row) => {
      const old = unmatched.get(keyOf(row));
      return !(old && same(old, row) && unmatched.delete(keyOf(row)));
    });
    Object.assign(added, { [name]: changed });
    Object.assign(removed, { [name]: [...unmatched.values()] });
  }
  return { added, removed };
}

const keyOf = (row: Row) => row.id ?? row.externalId ?? JSON.stringify(row);

/** Most values are identical, so `===` is tried before the slow comparison. */
const same = (a: Row, b: Row) =>
  Object.keys(a).length === Object.keys(b).length &&
  Object.keys(a).every((name) => a[name] === b[name] || isDeepStrictEqual(a[name], b[name]));

export const isEmpty = (rows: MirrorRows) =>
  Object.values(rows).every((list: unknown[]) => list.length === 0);
