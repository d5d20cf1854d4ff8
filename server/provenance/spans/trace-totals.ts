import { columns, rowsOf, withDigits } from '../../platform/database';
import type { Span, SpanTrace } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import type { StoredSpan } from './later-copies';
import type { Node } from './tree';

/** Locks each trace's row, making an empty one where there is none, and returns the rows. */
export async function lockTraces({ db, now }: Tx, ids: string[]): Promise<Map<string, SpanTrace>> {
  const rows = await db.$queryRaw<SpanTrace[]>`
    INSERT INTO span_trace (id, standalone, name, rooted, "rootStartNs", "startNs", "endNs", "spanCount",
      "errorCount", "inputTokens", "outputTokens", "receivedAt")
    SELECT id, false, '', false, 0, 0, 0, 0, 0, 0, 0, ${now}::timestamptz FROM unnest(${ids}::text[]) id ORDER BY id
    ON CONFLICT (id) DO UPDATE SET "spanCount" = span_trace."spanCount"
    RETURNING *`;
  return new Map(rows.map((row) => [row.id, row]));
}

export function addSpan(trace: SpanTrace, span: Span): void {
  const { name, service, startNs, endNs } = span;
  const first = trace.spanCount++ === 0;
  const rooted = span.parentSpanId === null;
  if (first || (rooted === trace.rooted ? startNs < trace.rootStartNs : rooted))
    Object.assign(trace, { name, service, rooted, rootStartNs: startNs });
  if (first || startNs < trace.startNs) trace.startNs = startNs;
  if (endNs > trace.endNs) trace.endNs = endNs;
  if (span.status === 'error') trace.errorCount++;
  trace.standalone ||= span.attemptId === null;
  if (!span.tokensBelow) addTokens(trace, span, 1n);
}

/** Takes a running span out of the totals, for its later copy to be added. */
export function removeSpan(trace: SpanTrace, span: StoredSpan, copy: Span): void {
  trace.spanCount--;
  if (span.status === 'error') trace.errorCount--;
  if (!span.tokensBelow) addTokens(trace, span, -1n);
  if (span.startNs === trace.rootStartNs && trace.rooted === (span.parentSpanId === null))
    trace.name = copy.name;
}

export function addTokens(trace: SpanTrace, span: Node, sign: 1n | -1n): void {
  trace.inputTokens += sign * BigInt(span.inputTokens ?? 0);
  trace.outputTokens += sign * BigInt(span.outputTokens ?? 0);
}

const totals = [
  'standalone',
  'name',
  'service',
  'rooted',
  'rootStartNs',
  'startNs',
  'endNs',
  'spanCount',
  'errorCount',
  'inputTokens',
  'outputTokens',
] satisfies (keyof SpanTrace)[];

export async function saveTraces({ db }: Tx, traces: SpanTrace[]): Promise<void> {
  await db.$executeRaw`
    UPDATE span_trace SET (${columns(totals)}) = (${columns(totals, 'given')})
    FROM ${rowsOf('span_trace', traces.map(withDigits))} given
    WHERE span_trace.id = given.id AND span_trace.id = ANY(${traces.map(({ id }) => id)}::text[])`;

  const empty = traces.filter((trace) => trace.spanCount === 0).map(({ id }) => id);
  if (empty.length > 0) await db.$executeRaw`DELETE FROM span_trace WHERE id = ANY(${empty}::text[])`;
}
