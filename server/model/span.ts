import * as z from 'zod';
import { Flag, PageRequest, SearchText, Time } from './fields';
import { limits } from './limits';
import { Usage } from './spend';

export const SpanKind = z.enum(['model', 'tool', 'agent', 'other']);
export type SpanKind = z.infer<typeof SpanKind>;

export const SpanStatus = z.enum(['unset', 'ok', 'error']);
export type SpanStatus = z.infer<typeof SpanStatus>;

/** OpenTelemetry's span id is unique only within its trace, so ours holds both. */
export const idOfSpan = (traceId: string, spanId: string) => `${traceId}-${spanId}`;

export function partsOfSpanId(id: string) {
  const [, traceId = '', spanId = ''] = /^(\w+)-(\w+)$/.exec(id.toLowerCase()) ?? [];
  return { traceId, spanId };
}

/** A span with this attribute set to true has not ended, and a later copy replaces it. */
export const runningAttribute = 'signalbox.running';

export const Span = z
  .object({
    id: z.string().describe('The trace id, a hyphen and the span id'),
    parentId: z.string().nullable().describe('May name a span that has not arrived, or never will'),
    traceId: z.string(),
    attemptId: z.string().nullable(),
    taskId: z.string().nullable(),
    name: z.string(),
    service: z.string().nullable(),
    startedAt: Time.describe("By the sender's clock"),
    startMs: z.number().describe('The same instant since 1970, to the microsecond'),
    durationMs: z.number(),
    running: z.boolean().describe('It has not ended, and its duration is that of its latest copy'),
    status: SpanStatus,
    error: z.string().nullable(),
    kind: SpanKind,
    model: z.string().nullable(),
    provider: z.string().nullable(),
    tool: z.string().nullable(),
    agent: z.string().nullable(),
    inputTokens: z.int().nullable(),
    outputTokens: z.int().nullable(),
    tokensBelow: z.boolean().describe("A descendant reports tokens too. Leave this span's out of a sum"),
    usage: Usage.nullable().describe('From the ledger. Null unless it is a model call that the gateway saw'),
    contentBytes: z.int(),
  })
  .meta({ id: 'Span' });
export type Span = z.infer<typeof Span>;

const cursor = (pattern: RegExp) => z.string().regex(pattern, 'Not a cursor of this list').optional();

/** Spans are light, and a waterfall wants them all, so a page may be larger than that of other lists. */
export const SpanQuery = z.strictObject({
  limit: z.coerce.number<number | string>().int().min(1).max(limits.pageSpans).default(50),
  cursor: cursor(/^[0-8]?\d{1,18}-[0-9a-f]{32}-[0-9a-f]{16}$/),
});
export type SpanQuery = z.infer<typeof SpanQuery>;

/** One piece of what went into a span or came out: a message, a request for a tool, a document or a bare value. */
export const Passage = z
  .object({
    role: z.string().nullable().describe('`system`, `user`, `assistant`, `tool`, `document`, …'),
    tool: z.string().nullable().describe('Set when the text is the arguments of a call to this tool'),
    text: z.string().describe('Plain text, or JSON'),
  })
  .meta({ id: 'Passage' });
export type Passage = z.infer<typeof Passage>;

/** An integer that JSON cannot carry exactly is its decimal digits, and bytes are base64. */
export const Attributes = z.record(z.string(), z.unknown());
export type Attributes = z.infer<typeof Attributes>;

export const SpanPart = z.enum(['input', 'output', 'attributes', 'events', 'links', 'resource']);
export type SpanPart = z.infer<typeof SpanPart>;

export const SpanContents = z
  .object({
    input: z.array(Passage),
    output: z.array(Passage),
    attributes: Attributes,
    events: z.array(z.object({ name: z.string(), at: Time, attributes: Attributes })),
    links: z.array(z.object({ id: z.string(), attributes: Attributes })),
    resource: Attributes,
    library: z.string().nullable().describe('The instrumentation that made it'),
    otelKind: z.string().nullable().describe('`internal`, `server`, `client`, `producer` or `consumer`'),
    clipped: z.array(SpanPart).describe('The parts in which a long text lost its middle. Ask with `whole`'),
  })
  .meta({ id: 'SpanContents' });
export type SpanContents = z.infer<typeof SpanContents>;

export const SpanWithContents = Span.extend({
  startTimeUnixNano: z.string(),
  endTimeUnixNano: z.string(),
  cachedInputTokens: z.int().nullable().describe('The part of `inputTokens` that was read from a cache'),
  contents: SpanContents.nullable().describe('Null once retention has dropped them'),
});
export type SpanWithContents = z.infer<typeof SpanWithContents>;

/** The spans with one OpenTelemetry trace id. */
export const SpanTrace = z
  .object({
    id: z.string(),
    name: z.string().describe('Of its root or, while that is missing, of its earliest span'),
    service: z.string().nullable(),
    startedAt: Time,
    durationMs: z.number(),
    spanCount: z.int(),
    errorCount: z.int(),
    inputTokens: z.int(),
    outputTokens: z.int(),
    receivedAt: Time,
  })
  .meta({ id: 'SpanTrace' });
export type SpanTrace = z.infer<typeof SpanTrace>;

export const SpanTraceQuery = PageRequest.extend({
  cursor: cursor(/^\d{1,14}-[0-9a-f]{32}$/),
  errors: Flag.optional().describe('Has a span that failed'),
  q: SearchText.optional().describe('Searches names, services and ids'),
});
