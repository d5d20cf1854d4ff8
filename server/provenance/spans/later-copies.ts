import type { Span } from '../../platform/generated/client';
import type { NewSpan } from './span-rows';
import { idOf, type Node } from './tree';

/** What is read of a stored span. */
export type StoredSpan = Node &
  Pick<Span, 'running' | 'senderId' | 'status' | 'startNs' | 'endNs' | 'contentBytes'>;

type Copy = Pick<StoredSpan, 'running' | 'endNs' | 'contentBytes'>;

/**
 * An ending is final, so that neither a repeat nor a copy that was overtaken on its way undoes it. Of two running
 * copies the later wins or, where they state no time, the one that has gained more.
 */
export function supersedes(copy: Copy, earlier: Copy): boolean {
  if (!earlier.running) return false;
  if (!copy.running) return true;
  return copy.endNs === earlier.endNs ? copy.contentBytes > earlier.contentBytes : copy.endNs > earlier.endNs;
}

/** The one copy of each span that counts, in the order in which the spans first came. */
export function latestCopies(spans: NewSpan[]): NewSpan[] {
  const latest = new Map<string, NewSpan>();
  for (const span of spans) {
    const earlier = latest.get(idOf(span));
    if (!earlier || supersedes(span, earlier)) latest.set(idOf(span), span);
  }
  return [...latest.values()];
}

export const mayReplace = (copy: NewSpan, stored: StoredSpan, senderId: string) =>
  copy.attemptId === stored.attemptId && (stored.attemptId !== null || stored.senderId === senderId);

/** A span keeps its place in the tree and the tokens that it has reported, since the totals above it rest on those. */
export function inherit(copy: NewSpan, { parentSpanId, startNs, tokensBelow, ...stored }: StoredSpan): void {
  const most = (a: number | null, b: number | null) => (a === null || b === null ? (a ?? b) : Math.max(a, b));
  Object.assign(copy, {
    parentSpanId,
    startNs,
    endNs: copy.endNs > startNs ? copy.endNs : startNs,
    tokensBelow,
    inputTokens: most(copy.inputTokens, stored.inputTokens),
    outputTokens: most(copy.outputTokens, stored.outputTokens),
  });
}
