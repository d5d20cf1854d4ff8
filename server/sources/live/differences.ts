import { isDeepStrictEqual } from 'node:util';
import type { SourceCounts } from '../../model/source';
import { toRows, type Translation } from '../hermes/translate';
import { type MirrorRows, noCounts, noRows } from '../mirror';

type Row = Record<string, unknown>;

/** The rows that are new or changed, and those that were there in their place or are gone. */
export function differences(
  earlier: Translation,
  now: Translation,
): { added: MirrorRows; removed: MirrorRows } {
  const [before, after] = [toRows(earlier, now), toRows(now, earlier)];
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

/** Most values are the very same, which spares the slow comparison. */
const same = (a: Row, b: Row) =>
  Object.keys(a).length === Object.keys(b).length &&
  Object.keys(a).every((name) => a[name] === b[name] || isDeepStrictEqual(a[name], b[name]));

export const isEmpty = (rows: MirrorRows) =>
  Object.values(rows).every((list: unknown[]) => list.length === 0);

export function countsOf({ briefs, daemons, parts }: Translation): SourceCounts {
  const counts = { ...noCounts, briefs: briefs.length, daemons: daemons.length, tasks: parts.size };
  for (const { dependencies, work, events, feedback } of parts.values()) {
    counts.dependencies += dependencies.length;
    counts.attempts += work.length;
    counts.events += events.length - feedback.length;
    counts.feedback += feedback.length;
  }
  return counts;
}
