import { setImmediate } from 'node:timers/promises';
import { limits } from '../../model/limits';
import type { Attributes } from '../../model/span';
import { clip } from '../../model/text';
import { rowsOf, withDigits } from '../../platform/database';
import type { Span } from '../../platform/generated/client';
import { sha256 } from '../../platform/secrets';
import { storable } from '../../platform/storable';
import type { Tx } from '../../platform/transaction';
import { classify } from './classify';
import type { IncomingSpan, SpanBody } from './incoming-span';

interface Resource {
  id: string;
  attributes: Attributes;
  service: string | null;
}

/** A span that is masked and ready to store. */
export interface NewSpan extends Span, Pick<IncomingSpan, 'shownCalls'> {
  body: SpanBody;
  resource: Resource;
}

const label = (text: unknown) => (typeof text === 'string' ? clip(text, limits.nameLength) : null);

/** Masks before it clips, since half a secret would no longer be recognised. */
export function spanPreparer(mask: (text: string) => string, senderId: string) {
  const resources = new Map<Attributes, Resource>();
  function resourceOf(given: Attributes): Resource {
    let resource = resources.get(given);
    if (!resource) {
      const attributes = storable(given, mask);
      resource = {
        id: sha256(JSON.stringify(attributes)),
        attributes,
        service: label(attributes['service.name']),
      };
      resources.set(given, resource);
    }
    return resource;
  }

  return ({ resource: given, ...span }: IncomingSpan, home: Pick<Span, 'attemptId' | 'taskId'>): NewSpan => {
    const { name, statusMessage, body, running = false, ...fields } = storable(span, mask);
    const { model, provider, tool, agent, ...counted } = classify(name, body.attributes);
    const resource = resourceOf(given);
    return {
      ...fields,
      ...home,
      ...counted,
      name: clip(name, limits.titleLength),
      error: span.status === 'error' ? errorOf(statusMessage, body) : null,
      service: resource.service,
      model: label(model),
      provider: label(provider),
      tool: label(tool),
      agent: label(agent),
      tokensBelow: false,
      running,
      senderId: running && home.attemptId === null ? senderId : null,
      revision: 0,
      contentBytes: Buffer.byteLength(JSON.stringify(body)),
      body,
      resource,
    };
  };
}

function errorOf(statusMessage: string, { attributes, events }: SpanBody): string | null {
  const thrown = events.findLast(({ name }) => name === 'exception')?.attributes['exception.message'];
  const error = statusMessage || thrown || attributes['error.type'];
  return typeof error === 'string' ? clip(error) : null;
}

const statementRows = 1000;
const statementBytes = 4 * limits.valueBytes;

export async function insertSpans({ db, now }: Tx, spans: NewSpan[]): Promise<void> {
  const resources = [...new Set(spans.map(({ resource }) => resource))];
  await db.$executeRaw`
    INSERT INTO span_resource SELECT * FROM ${rowsOf('span_resource', resources)} ORDER BY id
    ON CONFLICT DO NOTHING`;

  let [rows, contents, bytes] = [[] as object[], [] as object[], 0];
  for (const [index, { body, resource, shownCalls, ...span }] of spans.entries()) {
    rows.push(withDigits(span));
    contents.push({
      traceId: span.traceId,
      spanId: span.spanId,
      resourceId: resource.id,
      body,
      storedAt: now,
    });
    bytes += span.contentBytes;
    if (rows.length < statementRows && bytes < statementBytes && index < spans.length - 1) continue;

    await db.$executeRaw`INSERT INTO span SELECT * FROM ${rowsOf('span', rows)}`;
    await db.$executeRaw`INSERT INTO span_content SELECT * FROM ${rowsOf('span_content', contents)}`;
    [rows, contents, bytes] = [[], [], 0];
    await setImmediate();
  }
}
