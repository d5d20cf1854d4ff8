export const traceId = 'ab'.repeat(16);
export const hex = (number, digits = 16) => number.toString(16).padStart(digits, '0');

const epochNs = 1_777_555_053_000_000_000n;

export const keyValues = (attributes) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value },
  }));

/** Span number `id` starts `id` ms into the trace and lasts 1 s. */
export const span = (id, { parent = 0, attributes = {}, ...fields } = {}) => ({
  traceId,
  spanId: hex(id),
  parentSpanId: parent ? hex(parent) : '',
  name: `span ${id}`,
  startTimeUnixNano: String(epochNs + BigInt(id) * 1_000_000n),
  endTimeUnixNano: String(epochNs + BigInt(id + 1000) * 1_000_000n),
  attributes: keyValues(attributes),
  ...fields,
});

export const request = (spans, resource = { 'service.name': 'agent' }) => ({
  resourceSpans: [{ resource: { attributes: keyValues(resource) }, scopeSpans: [{ spans }] }],
});

export const tokens = (input, output) => ({
  'gen_ai.request.model': 'small',
  'gen_ai.usage.input_tokens': input,
  'gen_ai.usage.output_tokens': output,
});

export const postBytes = (box, body, headers = {}) =>
  fetch(`${box.url}/v1/traces`, {
    method: 'POST',
    headers: { authorization: `Bearer ${box.adminToken}`, 'content-type': 'application/json', ...headers },
    body,
  });

export async function postSpans(box, spans, token = box.adminToken) {
  const response = await postBytes(box, JSON.stringify(request(spans)), { authorization: `Bearer ${token}` });
  return { status: response.status, body: await response.json() };
}
