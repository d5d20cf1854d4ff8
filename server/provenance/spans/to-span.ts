import { usageOfCalls } from '../../engine/readers/usage';
import { gatewayService } from '../../model/model-call';
import { idOfSpan, type Span, type SpanTrace } from '../../model/span';
import type { Db } from '../../platform/database';
import type { Span as SpanRow, SpanTrace as TraceRow } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { sha256 } from '../../platform/secrets';

/**
 * The span id that stands for a turn or call. A span with it as parent is shown under that step, whatever its times
 * say.
 */
export const spanIdOfStep = (id: string) => sha256(id).slice(0, 16);

const toMs = (ns: bigint) => Number(ns / 1000n) / 1000;
export const toTime = (ns: bigint) => new Date(Number(ns / 1_000_000n)).toISOString();

const toSpan = ({
  spanId,
  parentSpanId,
  startNs,
  endNs,
  senderId,
  revision,
  ...fields
}: SpanRow): Omit<Span, 'usage'> => ({
  id: idOfSpan(fields.traceId, spanId),
  parentId: parentSpanId && idOfSpan(fields.traceId, parentSpanId),
  ...fields,
  startedAt: toTime(startNs),
  startMs: toMs(startNs),
  durationMs: toMs(endNs - startNs),
});

export async function toSpans(db: Db, rows: SpanRow[]): Promise<Span[]> {
  const spans = rows.map(toSpan);
  const usage = await usageOfCalls(db, idsOf(spans.filter(({ service }) => service === gatewayService)));
  return spans.map((span) => ({ ...span, usage: usage.get(span.id) ?? null }));
}

export const toSpanTrace = (row: TraceRow): SpanTrace => ({
  id: row.id,
  name: row.name,
  service: row.service,
  startedAt: toTime(row.startNs),
  durationMs: toMs(row.endNs - row.startNs),
  spanCount: row.spanCount,
  errorCount: row.errorCount,
  inputTokens: Number(row.inputTokens),
  outputTokens: Number(row.outputTokens),
  receivedAt: row.receivedAt.toISOString(),
});
