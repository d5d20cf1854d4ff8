import { Fields, Items, keyValuesOf, resourceOf } from './plain-span';

export const isFlatSpan = (json: Record<string, unknown>) =>
  'span_id' in json || 'context.span_id' in json || 'span_id' in Fields.parse(json.context);

/** A span as Python's SDK prints it and as the tools built on that export it, as an OTLP request. */
export function fromFlatSpan(span: Record<string, unknown>): unknown {
  const status = typeof span.status === 'string' ? { status_code: span.status } : Fields.parse(span.status);
  const resource = Fields.parse(span.resource);
  // A table of spans has a column for each attribute.
  const columns = Object.entries(span).flatMap(([key, value]) =>
    key.startsWith('attributes.') && value !== null
      ? [[key.slice('attributes.'.length), value] as const]
      : [],
  );
  const converted = {
    ...idsOf(span),
    parentSpanId: toId(span.parent_span_id ?? span.parent_id ?? Fields.parse(span.parent).span_id),
    name: span.name,
    kind: typeof span.kind === 'string' ? span.kind.replace('SpanKind.', '') : span.kind,
    startTimeUnixNano: nanoseconds(span.start_time ?? span.start_time_unix_nano),
    endTimeUnixNano: nanoseconds(span.end_time ?? span.end_time_unix_nano),
    attributes: keyValuesOf({ ...Object.fromEntries(columns), ...Fields.parse(span.attributes) }),
    status: {
      code: status.status_code ?? status.code ?? span.status_code,
      message: status.description ?? status.message ?? span.status_message,
    },
    links: Items.parse(span.links).map((json) => idsOf(Fields.parse(json))),
    events: Items.parse(span.events).map((json) => {
      const { name, timestamp, attributes } = Fields.parse(json);
      return {
        name,
        timeUnixNano: nanoseconds(timestamp),
        attributes: keyValuesOf(Fields.parse(attributes)),
      };
    }),
  };
  return { resourceSpans: [resourceOf(Fields.parse(resource.attributes ?? resource), [converted])] };
}

function idsOf(span: Record<string, unknown>) {
  const idOf = (name: string) =>
    toId(span[name] ?? span[`context.${name}`] ?? Fields.parse(span.context)[name]);
  return { traceId: idOf('trace_id'), spanId: idOf('span_id') };
}

const toId = (id: unknown) =>
  typeof id === 'number' ? String(id) : typeof id === 'string' ? id.replace(/^0x/, '') : id;

const isoTime = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:?\d\d)?$/;

/** A time in ISO 8601, where no zone means UTC, or a count since 1970, whose size gives its unit away. */
function nanoseconds(time: unknown): unknown {
  if (typeof time !== 'string' && typeof time !== 'number') return time;
  const [, day, clock, fraction = '', zone = 'Z'] = isoTime.exec(String(time)) ?? [];
  if (day) return `${Date.parse(`${day}T${clock}${zone}`) / 1000}${fraction.padEnd(9, '0')}`;
  const [, count, rest = ''] = /^(\d{10}|\d{13}|\d{16})(?:\.(\d+))?$/.exec(String(time)) ?? [];
  return count ? (count + rest).padEnd(19, '0').slice(0, 19) : time;
}
