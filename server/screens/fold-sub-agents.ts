import { groupBy } from '../platform/group';

/** The newest generation of a name, as the lineage draws it. */
export interface Member {
  line: string;
  /** The line of the daemon that spawned it. */
  parentLine: string | null;
  /** It is a sub-agent that has stopped, and was not asked about. */
  finished: boolean;
}

/** This many finished sub-agents of one parent are still drawn one by one. */
const maxUnfolded = 4;

/**
 * Takes out the finished sub-agents of each parent that has many, with all that they spawned, and returns them by
 * parent. One with an unfinished descendant stays, so that the way to that descendant is drawn.
 */
export function foldSubAgents<Item extends Member>(members: Item[]) {
  const parentOf = new Map(members.map(({ line, parentLine }) => [line, parentLine]));
  // A set's iterator also visits what is added on the way.
  const needed = new Set(members.filter(({ finished }) => !finished).map(({ line }) => line));
  for (const line of needed) needed.add(parentOf.get(line) ?? line);
  const childrenOf = groupBy(members, ({ line, parentLine }) => (needed.has(line) ? undefined : parentLine));

  const folds = new Map<string, Item[]>();
  const folded = new Set<string>();
  for (const [parentLine, children] of childrenOf) {
    if (parentLine === null || children.length <= maxUnfolded || folded.has(parentLine)) continue;
    const family = new Set<Item>(children);
    for (const { line } of family) {
      folded.add(line);
      folds.delete(line);
      // Two names can have spawned each other.
      for (const child of childrenOf.get(line) ?? []) if (child.line !== parentLine) family.add(child);
    }
    folds.set(parentLine, [...family]);
  }
  return { drawn: members.filter(({ line }) => !folded.has(line)), folds };
}
