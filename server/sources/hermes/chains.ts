import { clip } from '../../model/text';
import type { Card } from './cards';
import { isFinished } from './state';
import { parseTime } from './values';

const chainLength = 20;
/** A worker's own task is among the last few that were created before the one that it makes. */
const nearbyCards = 10;

export const wasMadeBy = ({ runs }: Card, { row, createdAt }: Card) =>
  runs.some(
    ({ profile, startedAt, ended_at }) =>
      profile === row.created_by && startedAt <= createdAt && createdAt <= (parseTime(ended_at) ?? createdAt),
  );

const likenessOf = ({ row }: Card) => (row.title ?? '').replaceAll(/\bt_\w+|\d+/g, '');
const resultOf = ({ row, runs }: Card) => row.result ?? runs.at(-1)?.summary ?? '';

/** An open task at the end of a line of tasks that each made the next, and all came to the same result. */
export interface Chain {
  cardId: string;
  likeness: string;
  result: string;
  since: number;
}

/** Two kinds of task may take turns in a chain, such as a fix and its review. */
export function chainsAmong(cards: Card[]): Chain[] {
  const positions = new Map(cards.map((card, at) => [card, at]));
  function makerOf(card: Card): Card | undefined {
    const at = positions.get(card) ?? 0;
    const nearby = cards.slice(Math.max(0, at - nearbyCards), at).reverse();
    return [...card.parents, ...nearby].find((other) => wasMadeBy(other, card));
  }

  return cards.flatMap((card) => {
    if (isFinished(card)) return [];
    const line: Card[] = [];
    for (let maker = makerOf(card); maker && line.length < chainLength; maker = makerOf(maker))
      line.push(maker);
    // The worker that made it may still be finishing.
    const finished = line.filter(isFinished);
    const kinds = new Set(finished.map((maker) => `${likenessOf(maker)}\n${resultOf(maker)}`));
    const like = finished.find((maker) => likenessOf(maker) === likenessOf(card));
    if (finished.length < chainLength - 1 || kinds.size > 2 || !like) return [];
    const [likeness = ''] = finished.map(likenessOf).sort();
    const since = (line.at(-1) ?? card).createdAt.getTime();
    return { cardId: card.id, likeness: clip(likeness, 100), result: clip(resultOf(like)), since };
  });
}
