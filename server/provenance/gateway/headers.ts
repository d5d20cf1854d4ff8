import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../model/errors';
import { text } from './json';

const anyOf = (...names: string[]) => new RegExp(`^(?:${names.join('|')})$`);
const withWord = (words: string) => `(?:.+-)?(?:${words})(?:-.+)?`;

/** These describe one connection, or one body as it is framed there. */
const hopByHop = 'connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.+|content-length';

const notSent = anyOf(
  hopByHop,
  'host|expect|accept-encoding|origin',
  // Credentials, also those that a proxy in front of this server adds.
  withWord('auth|authorization|api-?key|subscription-key|token|secret|password|cookie|jwt|oidc'),
  // These choose the account that is billed, which goes with the key.
  'openai-(?:organization|project)|anthropic-workspace-id|chatgpt-account-id|x-goog-user-project',
  // These could have a router before the model send the key to another address, path or method.
  withWord('url|uri|host|base|config|method'),
  'forwarded|x-forwarded-.+|x-real-ip|via|cf-connecting-ip',
  // All attempts share the upstream's account, and could get each other's answers there under one key.
  'idempotency-key',
  'signalbox-.+',
);

const notReturned = anyOf(
  hopByHop,
  'content-encoding|date|cache-control|signalbox-.+',
  'set-cookie2?|authorization|www-authenticate|(?:.+-)?api-?key',
  // A browser or a proxy in front of this server would apply these to the console, which shares our origin.
  'strict-transport-security|content-security-policy.*|clear-site-data|alt-svc|access-control-.+|nel|report-to',
  'reporting-endpoints|refresh|link|x-content-type-options|x-accel-.+|x-sendfile',
);

function without(withheld: RegExp, headers: IncomingHttpHeaders): [string, string][] {
  const alsoHopByHop = text(headers.connection)
    .toLowerCase()
    .split(/\s*,\s*/);
  return Object.entries(headers)
    .filter(([name]) => !withheld.test(name) && !alsoHopByHop.includes(name))
    .map(([name, value]) => [name, [value].flat().join(', ')]);
}

/** Where the providers' SDKs put the key, apart from `Authorization`. `api-key` is Azure's. */
const keyHeaders = ['x-api-key', 'x-goog-api-key', 'api-key'];

/** The token that a request gives as its API key, and the header in which the upstream will expect its own. */
export function readCredential(headers: IncomingHttpHeaders, url: string): { header: string; token: string } {
  const header = keyHeaders.find((name) => headers[name]);
  if (header) return { header, token: text(headers[header]) };
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (bearer) return { header: 'authorization', token: bearer };
  const inQuery = /[?&]key=([^&]+)/.exec(url)?.[1];
  if (inQuery) return { header: 'x-goog-api-key', token: inQuery };
  throw new Refusal('unauthenticated', "Send the attempt's token as the API key.");
}

export function headersToSend(
  headers: IncomingHttpHeaders,
  url: string,
  key?: string,
): Record<string, string> {
  const { header, token } = readCredential(headers, url);
  return {
    'user-agent': 'signalbox',
    ...Object.fromEntries(without(notSent, headers).filter(([, value]) => !value.includes(token))),
    ...(key && { [header]: header === 'authorization' ? `Bearer ${key}` : key }),
    // Compression holds a stream's events back.
    'accept-encoding': 'identity',
  };
}

export const headersToReturn = (headers: IncomingHttpHeaders, mask: (text: string) => string) =>
  Object.fromEntries(without(notReturned, headers).map(([name, value]) => [name, mask(value)]));
