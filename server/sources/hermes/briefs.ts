import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import type { MirrorBrief } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import type { Card } from './cards';

/** A character takes up to three bytes, so a body of this length always fits the limit of a brief. */
const bodyLength = Math.floor(limits.valueBytes / 3);

export const titleOf = ({ id, row }: Card) => clip(row.title?.trim() || id, limits.titleLength);

/** One brief for each connected group of linked tasks. */
export function briefsOf(cards: Card[], ids: MirrorIds): Map<Card, MirrorBrief> {
  const children = new Map(cards.map((card) => [card, [] as Card[]]));
  for (const card of cards) for (const parent of card.parents) children.get(parent)?.push(card);

  const briefs = new Map<Card, MirrorBrief>();
  for (const first of cards) {
    if (briefs.has(first)) continue;
    // A set's iterator also visits what is added on the way.
    const group = new Set([first]);
    for (const card of group)
      for (const other of [...card.parents, ...(children.get(card) ?? [])]) group.add(other);

    const members = [...group].sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime());
    const goal = members.findLast((card) => children.get(card)?.length === 0) ?? first;
    const brief = {
      id: ids('brief', first.createdAt, first.id),
      externalId: first.id,
      title: titleOf(goal),
      body: clip(bodyOf(members), bodyLength),
      author: clip(first.row.created_by ?? 'hermes', limits.nameLength),
      createdAt: first.createdAt,
    };
    for (const card of group) briefs.set(card, brief);
  }
  return briefs;
}

const bodyOf = (members: Card[]) =>
  members
    .map((card) => `${members.length > 1 ? `## ${titleOf(card)}\n\n` : ''}${card.row.body ?? ''}`.trim())
    .join('\n\n');
