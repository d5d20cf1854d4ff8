import { Fields, Items, keyValuesOf, resourceOf } from './plain-span';

export const isJaegerTrace = (json: Record<string, unknown>) => 'traceID' in json && 'spans' in json;

/** A trace as Jaeger's console downloads it, as an OTLP request. */
export function fromJaeger({ spans, processes }: Record<string, unknown>): unknown {
  const byProcess = new Map<string, unknown[]>();
  for (const json of Items.parse(spans)) {
    const span = Fields.parse(json);
    const id = String(span.processID);
    const group = byProcess.get(id) ?? byProcess.set(id, []).get(id);
    group?.push(toSpan(span));
  }
  const known = Fields.parse(processes);
  return {
    resourceSpans: [...byProcess].map(([id, spans]) => {
      const { serviceName, tags } = Fields.parse(known[id]);
      return resourceOf({ ...tagsOf(tags), 'service.name': serviceName }, spans);
    }),
  };
}

function toSpan(span: Record<string, unknown>) {
  const tags = tagsOf(span.tags);
  const references = Items.parse(span.references).map((json) => Fields.parse(json));
  const inTrace = references.filter(({ traceID }) => traceID === span.traceID);
  const parent = inTrace.find(({ refType }) => refType === 'CHILD_OF') ?? inTrace[0];
  const hasFailed = tags.error === true || tags.error === 'true';
  return {
    ...idsOf(span),
    parentSpanId: parent && idsOf(parent).spanId,
    name: span.operationName,
    kind: tags['span.kind'],
    startTimeUnixNano: nanoseconds(span.startTime),
    endTimeUnixNano: nanoseconds(Number(span.startTime) + Number(span.duration)),
    attributes: keyValuesOf(tags),
    status: {
      code: hasFailed ? 'error' : tags['otel.status_code'],
      message: tags['otel.status_description'],
    },
    links: references.filter((reference) => reference !== parent).map(idsOf),
    events: Items.parse(span.logs).map((json) => {
      const { timestamp, fields } = Fields.parse(json);
      const { event: name, ...attributes } = tagsOf(fields);
      return { name, timeUnixNano: nanoseconds(timestamp), attributes: keyValuesOf(attributes) };
    }),
  };
}

const tagsOf = (tags: unknown): Record<string, unknown> =>
  Object.fromEntries(
    Items.parse(tags)
      .map((json) => Fields.parse(json))
      .map(({ key, value }) => [String(key), value]),
  );

/** Jaeger leaves out an id's leading zeros. */
const padded = (id: unknown, digits: number) => (typeof id === 'string' ? id.padStart(digits, '0') : id);
const idsOf = ({ traceID, spanID }: Record<string, unknown>) => ({
  traceId: padded(traceID, 32),
  spanId: padded(spanID, 16),
});

const nanoseconds = (microseconds: unknown) => `${Number(microseconds)}000`;
