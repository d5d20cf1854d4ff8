import { groupBy } from '../platform/group';
import type { Arrow } from './fold-graph';

const maxNodes = 500;
const maxArrows = 1500;

/** As much of a graph as a person can use: what is nearest to `seeds`, and then the rest in the order of `ids`. */
export function trimGraph(ids: string[], seeds: string[], arrows: Arrow[]) {
  const neighbours = groupBy(
    arrows.flatMap(({ from, to }) => [
      { from, to },
      { from: to, to: from },
    ]),
    ({ from }) => from,
  );
  const nearest = new Set<string>();
  for (const starts of [seeds, ...ids.map((id) => [id])]) {
    // A set's iterator also visits what is added on the way, so no depth can overflow the stack.
    const reached = new Set(starts.filter((id) => !nearest.has(id)));
    for (const id of reached) {
      if (nearest.size === maxNodes) break;
      nearest.add(id);
      for (const { to } of neighbours.get(id) ?? []) reached.add(to);
    }
  }

  for (let size = maxNodes; ; size = Math.floor(size / 2)) {
    const kept = new Set([...nearest].slice(0, size));
    const drawn = withoutImplied(
      [...kept],
      arrows.filter(({ from, to }) => kept.has(from) && kept.has(to)),
    );
    if (drawn.length <= maxArrows) return { kept, arrows: drawn };
  }
}

/** Drops A → C where there is A → B → C. Such arrows say nothing new, and are the costliest to lay out. */
function withoutImplied(ids: string[], arrows: Arrow[]): Arrow[] {
  const into = groupBy(arrows, ({ to }) => to);
  const outOf = groupBy(arrows, ({ from }) => from);
  const nodes = new Map(
    ids.map((id, index) => [
      id,
      { id, bit: 1n << BigInt(index), unseen: into.get(id)?.length ?? 0, parents: 0n, further: 0n },
    ]),
  );
  const sorted = [...nodes.values()].filter(({ unseen }) => unseen === 0);
  for (const node of sorted) {
    for (const next of (outOf.get(node.id) ?? []).flatMap(({ to }) => nodes.get(to) ?? [])) {
      next.parents |= node.bit;
      next.further |= node.parents | node.further;
      if (--next.unseen === 0) sorted.push(next);
    }
  }
  return arrows.filter(({ from, to }) => !((nodes.get(to)?.further ?? 0n) & (nodes.get(from)?.bit ?? 0n)));
}
