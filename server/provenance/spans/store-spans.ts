import { progressed } from '../../engine/transitions/progress';
import { noteToolCalls } from '../../engine/transitions/tool-calls';
import type { Context } from '../../platform/context';
import type { Db } from '../../platform/database';
import type { SpanTrace } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import type { IncomingSpan, Rejection } from './incoming-span';
import { joinAttempts } from './join-attempts';
import { inherit, latestCopies, mayReplace, type StoredSpan, supersedes } from './later-copies';
import { insertSpans, type NewSpan, spanPreparer } from './span-rows';
import { toolCallsOf } from './tool-calls';
import { addSpan, addTokens, lockTraces, removeSpan, saveTraces } from './trace-totals';
import { idOf, inCycles, markTokensBelow, type Node, type Tree } from './tree';

export interface Stored {
  /** How many spans are new, or replaced a running copy. */
  added: number;
  /** How many were already stored, and changed nothing. */
  repeated: number;
  rejections: Rejection[];
  traceIds: string[];
}

/**
 * Stores spans that may arrive in any order. The cost depends on them and their ancestors, not on the size of their
 * traces.
 */
export async function storeSpans(
  tx: Tx,
  { principal, masker }: Pick<Context, 'principal' | 'masker'>,
  incoming: IncomingSpan[],
): Promise<Stored> {
  const rejections: Rejection[] = [];
  const ownerOf = await joinAttempts(tx.db, principal, traceIdsOf(incoming));
  const prepare = spanPreparer(masker.mask, principal.id);
  const allowed = incoming.flatMap((span) => {
    const owner = ownerOf(span.traceId);
    if (!('forbidden' in owner)) return prepare(span, owner);
    rejections.push({ cause: 'forbidden', message: owner.forbidden });
    return [];
  });

  const traces = await lockTraces(tx, traceIdsOf(allowed));
  const traceOf = ({ traceId }: Node) => traces.get(traceId) as SpanTrace;
  const continuing = allowed.filter((span) => traceOf(span).spanCount > 0);
  const stored = await storedAbove(tx.db, continuing);
  const tree: Tree = new Map(stored);
  const own = allowed.filter((span) => {
    const earlier = stored.get(idOf(span));
    if (!earlier?.running || mayReplace(span, earlier, principal.id)) return true;
    const message = `Span ${span.spanId} of trace ${span.traceId} is running, and only its sender may replace it.`;
    rejections.push({ cause: 'forbidden', message });
    return false;
  });
  const replaced: StoredSpan[] = [];
  const unseen = latestCopies(own).filter((span) => {
    const earlier = stored.get(idOf(span));
    if (earlier) {
      if (!supersedes(span, earlier)) return false;
      inherit(span, earlier);
      removeSpan(traceOf(span), earlier, span);
      replaced.push(earlier);
    }
    return tree.set(idOf(span), span);
  });

  const cyclic = inCycles(tree);
  const added = new Set<Node>(unseen);
  for (const span of unseen.filter((span) => cyclic.has(span))) {
    const message = `Span ${span.spanId} of trace ${span.traceId} is its own ancestor: its parents form a cycle.`;
    rejections.push({ cause: 'cycle', message });
    tree.delete(idOf(span));
    added.delete(span);
  }
  const spans = unseen.filter((span) => added.has(span));

  const reports = [...spans, ...(await storedReportsUnder(tx.db, continuing))];
  // Stored spans whose tokens were in the totals, and now only repeat those of a descendant.
  const uncounted = markTokensBelow(tree, reports).filter((span) => !added.has(span));
  for (const span of uncounted) addTokens(traceOf(span), span, -1n);
  for (const span of spans) addSpan(traceOf(span), span);

  if (spans.length > 0) await write(tx, spans, replaced, uncounted);
  await saveTraces(tx, [...traces.values()]);
  return {
    added: spans.length,
    repeated: own.length - unseen.length,
    rejections,
    traceIds: [...traces.values()].filter((trace) => trace.spanCount > 0).map(({ id }) => id),
  };
}

const traceIdsOf = (spans: { traceId: string }[]) => [...new Set(spans.map(({ traceId }) => traceId))];

// Each lookup below is a lateral join with a limit, which keeps it an index probe. A trace that is still
// arriving has no statistics yet, and the planner would otherwise read the whole table for every batch.

/** Those of these spans that are stored already, and every stored span above any of them. */
async function storedAbove(db: Db, spans: Node[]): Promise<Map<string, StoredSpan>> {
  if (spans.length === 0) return new Map();
  const wanted = spans.flatMap(({ traceId, spanId, parentSpanId }) =>
    [spanId, parentSpanId].map((id) => ({ traceId, id })),
  );
  const rows = await db.$queryRaw<StoredSpan[]>`
    WITH RECURSIVE wanted (trace, id) AS (
      SELECT * FROM unnest(${wanted.map(({ traceId }) => traceId)}::text[], ${wanted.map(({ id }) => id)}::text[])
      UNION
      SELECT trace, (SELECT "parentSpanId" FROM span WHERE "traceId" = trace AND "spanId" = id) FROM wanted
    )
    SELECT found.* FROM wanted, LATERAL (
      SELECT "traceId", "spanId", "parentSpanId", "attemptId", "inputTokens", "outputTokens", "tokensBelow",
        running, "senderId", status::text, "startNs", "endNs", "contentBytes"
      FROM span WHERE "traceId" = trace AND "spanId" = id LIMIT 1
    ) found`;
  return new Map(rows.map((row) => [idOf(row), row]));
}

/**
 * For each of these spans, one child that is already stored and that reports tokens, itself or through a descendant.
 */
async function storedReportsUnder(db: Db, spans: Node[]): Promise<Node[]> {
  if (spans.length === 0) return [];
  const column = (name: keyof Node) => spans.map((span) => span[name]);
  return db.$queryRaw<Node[]>`
    SELECT found.*
    FROM unnest(${column('traceId')}::text[], ${column('spanId')}::text[], ${column('attemptId')}::text[])
      parent (trace, id, attempt),
    LATERAL (
      SELECT "traceId", "spanId", "parentSpanId", "attemptId", "inputTokens", "outputTokens", "tokensBelow"
      FROM span WHERE "traceId" = trace AND "parentSpanId" = id AND "attemptId" IS NOT DISTINCT FROM attempt
        AND ("tokensBelow" OR "inputTokens" > 0 OR "outputTokens" > 0)
      LIMIT 1
    ) found`;
}

/** Tells each attempt of its spans, and gives them its next revision. Its lock keeps revisions in the order of commits. */
async function noteActivity(tx: Tx, spans: NewSpan[]): Promise<void> {
  const byAttempt = groupBy(spans, ({ attemptId }) => attemptId ?? undefined);
  if (byAttempt.size === 0) return;
  for (const [id, some] of byAttempt) {
    const inOrder = some.toSorted((a, b) => Number(a.endNs - b.endNs));
    await noteToolCalls(tx, id, inOrder.flatMap(toolCallsOf));
  }
  const attempts = await tx.db.$queryRaw<{ id: string; revision: number }[]>`
    UPDATE attempt SET ${progressed(tx.now)}, "spanRevision" = "spanRevision" + 1
    WHERE id = ANY(${[...byAttempt.keys()]}::text[]) AND "externalId" IS NULL
    RETURNING id, "spanRevision" AS revision`;
  for (const { id, revision } of attempts)
    for (const span of byAttempt.get(id) ?? []) span.revision = revision;
}

async function write(tx: Tx, spans: NewSpan[], replaced: Node[], uncounted: Node[]): Promise<void> {
  await noteActivity(tx, spans);
  if (replaced.length > 0) {
    await tx.db.$executeRaw`
      DELETE FROM span
      USING unnest(${replaced.map(({ traceId }) => traceId)}::text[], ${replaced.map(({ spanId }) => spanId)}::text[])
        replaced (trace, id)
      WHERE "traceId" = trace AND "spanId" = id`;
  }
  await insertSpans(tx, spans);
  if (uncounted.length > 0) {
    await tx.db.$executeRaw`
      UPDATE span SET "tokensBelow" = true
      FROM unnest(${uncounted.map(({ traceId }) => traceId)}::text[], ${uncounted.map(({ spanId }) => spanId)}::text[])
        uncounted (trace, id)
      WHERE "traceId" = trace AND "spanId" = id`;
  }
  tx.hint('changed:traces');
}
