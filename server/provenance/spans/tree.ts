import { idOfSpan } from '../../model/span';
import type { Span } from '../../platform/generated/client';

export type Node = Pick<
  Span,
  'traceId' | 'spanId' | 'parentSpanId' | 'attemptId' | 'inputTokens' | 'outputTokens' | 'tokensBelow'
>;
/** Spans by `idOf`: the new ones, and every stored span above them. */
export type Tree = Map<string, Node>;

export const idOf = (span: Pick<Node, 'traceId' | 'spanId'>) => idOfSpan(span.traceId, span.spanId);

const parentOf = (tree: Tree, { traceId, parentSpanId }: Node) =>
  parentSpanId ? tree.get(idOfSpan(traceId, parentSpanId)) : undefined;

/** The spans that are their own ancestors. Each span is visited once, however deep the tree. */
export function inCycles(tree: Tree): Set<Node> {
  const firstSeenFrom = new Map<Node, Node>();
  const cyclic = new Set<Node>();
  for (const start of tree.values()) {
    let span: Node | undefined = start;
    for (; span && !firstSeenFrom.has(span); span = parentOf(tree, span)) firstSeenFrom.set(span, start);
    if (!span || firstSeenFrom.get(span) !== start) continue;
    for (; span && !cyclic.has(span); span = parentOf(tree, span)) cyclic.add(span);
  }
  return cyclic;
}

/**
 * A framework, its model wrapper and the provider's SDK often each report the same call's tokens, so only the
 * innermost report counts. Marks the spans above each report, within one attempt, and returns those that changed.
 */
export function markTokensBelow(tree: Tree, reports: Node[]): Node[] {
  const marked: Node[] = [];
  for (const report of reports) {
    if (!report.tokensBelow && !report.inputTokens && !report.outputTokens) continue;
    let above = parentOf(tree, report);
    for (; above?.attemptId === report.attemptId && !above.tokensBelow; above = parentOf(tree, above)) {
      above.tokensBelow = true;
      marked.push(above);
    }
  }
  return marked;
}
