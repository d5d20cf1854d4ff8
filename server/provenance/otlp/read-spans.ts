import * as z from 'zod';
import { Refusal } from '../../model/errors';
import { limits } from '../../model/limits';
import { idOfSpan, runningAttribute } from '../../model/span';
import { plural } from '../../model/text';
import type { IncomingSpan, Rejection } from '../spans/incoming-span';
import { toTime } from '../spans/to-span';
import { enumOf, idOfLength, KeyValues, List, Nanoseconds, Text } from './fields';

const [TraceId, SpanId] = [idOfLength(16), idOfLength(8)];
const Present = z.string('Must not be empty or zero');

const Span = z.object({
  traceId: TraceId.pipe(Present),
  spanId: SpanId.pipe(Present),
  parentSpanId: SpanId,
  name: Text,
  kind: enumOf(null, 'internal', 'server', 'client', 'producer', 'consumer'),
  startTimeUnixNano: Nanoseconds.refine((time) => time > 0n, 'Must not be empty or zero'),
  endTimeUnixNano: Nanoseconds,
  attributes: KeyValues,
  events: List,
  links: List,
  status: z.object({ code: enumOf('unset', 'ok', 'error'), message: Text }).nullish(),
});
const Event = z.object({ name: Text, timeUnixNano: Nanoseconds, attributes: KeyValues });
const Link = z.object({ traceId: TraceId, spanId: SpanId, attributes: KeyValues });

// Tempo still writes the names that OTLP had before 1.0: `batches` and `instrumentationLibrary…`.
const Request = z.object({ resourceSpans: List, batches: List });
const ResourceSpans = z.object({
  resource: z.object({ attributes: KeyValues }).nullish(),
  scopeSpans: List,
  instrumentationLibrarySpans: List,
});
const Scope = z.object({ name: Text, version: Text }).nullish();
const ScopeSpans = z.object({ scope: Scope, instrumentationLibrary: Scope, spans: List });

function read<Schema extends z.ZodType>(schema: Schema, json: unknown, what: string): z.output<Schema> {
  const { data, error } = schema.safeParse(json);
  const [issue] = error?.issues ?? [];
  if (!issue) return data as z.output<Schema>;
  throw new Refusal(
    'malformed',
    `${what} is not valid: ${[...issue.path, ` ${issue.message}.`].join(':').trim()}`,
  );
}

/**
 * A malformed span is rejected on its own. If the structure around the spans is malformed, the whole request is
 * refused.
 */
export function readSpans(requests: unknown[]): { spans: IncomingSpan[]; rejections: Rejection[] } {
  const spend = budget();
  const groups = requests
    .map((request) => read(Request, request, 'The request'))
    .flatMap(({ resourceSpans, batches }) =>
      [resourceSpans, batches].flatMap((list) => spend(list, 'resource')),
    )
    .map((json) => read(ResourceSpans, json, 'A resource'))
    .flatMap(({ resource, scopeSpans, instrumentationLibrarySpans }) =>
      [scopeSpans, instrumentationLibrarySpans]
        .flatMap((list) => spend(list, 'scope'))
        .map((json) => {
          const { scope, instrumentationLibrary, spans } = read(ScopeSpans, json, 'A scope');
          const library = libraryOf(scope ?? instrumentationLibrary);
          return { resource: resource?.attributes ?? {}, library, spans: spend(spans, 'span') };
        }),
    );

  const spans: IncomingSpan[] = [];
  const rejections: Rejection[] = [];
  for (const group of groups) {
    for (const json of group.spans) {
      const what = `Span number ${spans.length + rejections.length + 1}`;
      try {
        spans.push({ ...readSpan(json, what, group.library, spend), resource: group.resource });
      } catch (error) {
        if (!(error instanceof Refusal) || error.code === 'too_large') throw error;
        if (rejections.push({ cause: 'invalid', message: error.message }) > limits.batchItems)
          throw new Refusal(
            'malformed',
            `Over ${plural(limits.batchItems, 'span')} are not valid. ${error.message}`,
          );
      }
    }
  }
  return { spans, rejections };
}

/**
 * Counts the parts of a request against limits. An empty message takes two bytes, so a body's size does not bound the
 * work.
 */
function budget() {
  const spent = new Map<string, number>();
  return (items: unknown[], noun: string) => {
    const count = (spent.get(noun) ?? 0) + items.length;
    if (count > limits.batchSpans)
      throw new Refusal(
        'too_large',
        `One request or file may hold ${plural(limits.batchSpans, noun)} at most.`,
      );
    spent.set(noun, count);
    return items;
  };
}

/** The library's name is stored with every span, so one of an absurd length is dropped. */
function libraryOf(scope: z.output<typeof Scope>): string | null {
  const library = scope?.name ? `${scope.name} ${scope.version}`.trim() : null;
  return library && library.length <= limits.nameLength ? library : null;
}

function readSpan(json: unknown, what: string, library: string | null, spend: ReturnType<typeof budget>) {
  const span = read(Span, json, what);
  const {
    traceId,
    spanId,
    parentSpanId,
    name,
    attributes,
    startTimeUnixNano: startNs,
    endTimeUnixNano,
  } = span;
  const events = spend(span.events, 'event').map((json) => {
    const { timeUnixNano, ...event } = read(Event, json, `${what} has an event that`);
    return { ...event, at: toTime(timeUnixNano || startNs) };
  });
  const links = spend(span.links, 'link').flatMap((json) => {
    const { traceId, spanId, attributes } = read(Link, json, `${what} has a link that`);
    return traceId && spanId ? { id: idOfSpan(traceId, spanId), attributes } : [];
  });
  return {
    traceId,
    spanId,
    parentSpanId,
    name,
    startNs,
    // A clock that stepped back, or a span that never ended.
    endNs: endTimeUnixNano > startNs ? endTimeUnixNano : startNs,
    running: !endTimeUnixNano || attributes[runningAttribute] === true,
    status: span.status?.code ?? 'unset',
    statusMessage: span.status?.message ?? '',
    body: { attributes, events, links, library, otelKind: span.kind },
  };
}
