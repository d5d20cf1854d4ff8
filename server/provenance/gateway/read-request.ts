import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { invalid, Refusal } from '../../model/errors';
import { clip } from '../../model/text';
import type { Services } from '../../platform/context';
import { readIdempotencyKey } from '../../platform/idempotency-key';
import { sha256 } from '../../platform/secrets';
import { basesOf, splitVersion } from './bases';
import { type Endpoint, findEndpoint, routes } from './endpoints';
import { Failure } from './failure';
import { headersToSend } from './headers';
import { type Fields, text } from './json';
import type { Prompt, Protocol } from './protocols/protocol';
import { identityOf, readBody } from './read-body';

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
  model: string;
  stream: boolean;
  /** As the client sent it. */
  body?: Buffer;
  /** Absent if the body is not a JSON object. It is forwarded all the same, for the upstream to judge. */
  json?: Fields;
  /** The conversation and the parameters. They are read at the first use, so that the first byte does not wait. */
  prompt: () => Prompt;
  outbound: {
    method: string;
    bases: string[];
    target: string;
    headers: Record<string, string>;
    body?: Buffer;
  };
  /** The gateway has asked for the stream's usage, and the client has not. */
  askedForUsage: boolean;
  digest: string;
  /** Groups a request with its retries: the hash of its `Idempotency-Key`, or else its digest. */
  thread: string;
  keyed: boolean;
  /** The SDK's retry-count header says that this is a retry. */
  markedRetry: boolean;
  traceparent: string;
}

/** The headers that change an answer. Others, such as a request's id or timeout, differ between a call and its retry. */
const identifying = [
  'content-type',
  'content-encoding',
  'anthropic-version',
  'anthropic-beta',
  'openai-beta',
];

export function readRequest({ settings }: Services, incoming: IncomingRequest): ModelRequest {
  const { method, url, headers, body } = incoming;
  const [, name = '', path = '', search = ''] = /^\/gateway\/([^/?]*)([^?]*)\??(.*)$/s.exec(url) ?? [];
  const upstream = settings.upstreams.get(name);
  if (!upstream) {
    const names = [...settings.upstreams.keys()].join(', ');
    const hint = names ? `There are: ${names}.` : 'The server needs SIGNALBOX_UPSTREAM_<NAME>_URL and _KEY.';
    throw new Refusal('not_found', `There is no upstream "${clip(name, 100)}". ${hint}`);
  }
  // Codex tries a WebSocket first, and only this status makes it use HTTP at once.
  if (/websocket/i.test(headers.upgrade ?? ''))
    throw new Failure(
      426,
      'websocket_refused',
      'The gateway serves no WebSocket. Send the request over HTTP.',
    );
  const { version, rest } = splitVersion(path);
  const found = findEndpoint(method, rest);
  if (!found) {
    const message = `${method} ${clip(path, 100)} is not forwarded. These are: ${routes.join(', ')}.`;
    throw new Refusal('not_found', message);
  }
  const { endpoint } = found;
  const { protocol } = endpoint;

  const { json, exactJson } = readBody(body);
  if (json?.background === true)
    throw invalid('background', 'A background response would go on spending after its attempt has ended.');
  const amended = json && body && protocol.usageOnRequest?.ask(json, body);

  // Google's clients can give the API key in the query.
  const parameters = search.split('&').filter((parameter) => parameter && !parameter.startsWith('key='));
  const query = parameters.length > 0 ? `?${parameters.join('&')}` : '';
  const told = identifying.filter((name) => headers[name]).map((name) => [name, headers[name]]);
  const hash = createHash('sha256').update(JSON.stringify([name, method, path, query, told]));
  for (const part of body ? identityOf(body, json) : []) hash.update(part);
  const digest = hash.digest('hex');
  const key = readIdempotencyKey(headers['idempotency-key']);
  let prompt: Prompt | undefined;
  return {
    upstream: name,
    path,
    endpoint,
    model: found.model ?? text(json?.model),
    stream: json?.stream === true || rest.endsWith(':streamGenerateContent'),
    body,
    json,
    prompt: () => (prompt ??= protocol.readPrompt(exactJson() ?? {})),
    outbound: {
      method,
      bases: basesOf(upstream.url, method === 'GET' ? familyOf(headers) : protocol.family, version),
      target: rest + query,
      headers: headersToSend(headers, url, upstream.key),
      body: amended ?? body,
    },
    askedForUsage: Boolean(amended),
    digest,
    thread: key === undefined ? digest : `key:${sha256(key)}`,
    keyed: key !== undefined,
    markedRetry: Number(headers['x-stainless-retry-count']) > 0,
    traceparent: text(headers.traceparent),
  };
}

/** All three families list their models at one path, so there only the headers tell them apart. */
function familyOf(headers: IncomingHttpHeaders): Protocol['family'] {
  if (headers['anthropic-version']) return 'anthropic';
  return headers['x-goog-api-key'] ? 'gemini' : 'openai';
}
