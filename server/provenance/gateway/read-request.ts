import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { invalid, Refusal } from '../../model/errors';
import { scanJson } from '../../model/scan-json';
import { clip } from '../../model/text';
import type { Services } from '../../platform/context';
import { readIdempotencyKey } from '../../platform/idempotency-key';
import { sha256 } from '../../platform/secrets';
import { type Endpoint, endpoints } from './endpoints';
import { type Fields, parseFields, text } from './json';

/** A request as it arrived. Its URL is not decoded. */
export interface IncomingRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body?: Buffer;
}

export interface ModelRequest {
  upstream: string;
  path: string;
  endpoint: Endpoint;
  outbound: { method: string; url: string; headers: Record<string, string>; body?: Buffer };
  /** Absent if the body is not a JSON object. It is forwarded all the same, for the upstream to judge. */
  json?: Fields;
  digest: string;
  /** Groups a request with its retries: the hash of its `Idempotency-Key`, or else its digest. */
  thread: string;
  keyed: boolean;
  /** The SDK's retry-count header says that this is a retry. */
  markedRetry: boolean;
  traceparent: string;
}

/**
 * The headers that change an answer. No other is forwarded: not those that pick the account to bill, and not
 * `Idempotency-Key`, since all attempts share the upstream's account and could get each other's answers there.
 */
const forwardedHeaders = [
  'content-type',
  'content-encoding',
  'anthropic-version',
  'anthropic-beta',
  'openai-beta',
];

export function readRequest(
  { settings }: Services,
  { method, url, headers, body }: IncomingRequest,
): ModelRequest {
  const [, name = '', path = '', query = ''] = /^\/gateway\/([^/?]*)([^?]*)(.*)$/s.exec(url) ?? [];
  const upstream = settings.upstreams.get(name);
  if (!upstream) {
    const names = [...settings.upstreams.keys()].join(', ');
    const hint = names ? `There are: ${names}.` : 'The server needs SIGNALBOX_UPSTREAM_<NAME>_URL and _KEY.';
    throw new Refusal('not_found', `There is no upstream "${clip(name, 100)}". ${hint}`);
  }
  const endpoint = endpoints.get(`${method} ${path}`);
  if (!endpoint) {
    const forwarded = [...endpoints.keys()].join(', ');
    throw new Refusal('not_found', `${method} ${clip(path, 100)} is not forwarded. These are: ${forwarded}.`);
  }
  const source = new TextDecoder().decode(body);
  // A body that is too dense to parse is refused, since it could not be checked for `background`.
  scanJson(source);
  const json = parseFields(source);
  if (json?.background === true)
    throw invalid('background', 'A background response would go on spending after its attempt has ended.');

  const told = forwardedHeaders
    .filter((name) => headers[name])
    .map((name) => [name, text(headers[name])] as const);
  const digest = createHash('sha256')
    .update(JSON.stringify([name, method, path, query, told]))
    .update(body ?? '')
    .digest('hex');
  const key = readIdempotencyKey(headers['idempotency-key']);
  const credential = headers['x-api-key']
    ? ['x-api-key', upstream.key]
    : ['authorization', `Bearer ${upstream.key}`];
  const sent = Object.fromEntries([...told, ...(upstream.key ? [credential] : [])]) as Record<string, string>;
  return {
    upstream: name,
    path,
    endpoint,
    outbound: { method, url: upstream.url + path + query, headers: sent, body },
    json,
    digest,
    thread: key === undefined ? digest : `key:${sha256(key)}`,
    keyed: key !== undefined,
    markedRetry: Number(headers['x-stainless-retry-count']) > 0,
    traceparent: text(headers.traceparent),
  };
}
