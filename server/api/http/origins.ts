import { isIP } from 'node:net';
import { hostname as machineName } from 'node:os';
import type { FastifyRequest } from 'fastify';
import { Refusal } from '../../model/errors';
import type { Services } from '../../platform/context';

const loopback = /^(localhost|127\.[\d.]+|::1)$/;
const healthChecks = ['/healthz', '/readyz'];

/**
 * Guards against DNS rebinding: any site can point its own name at this address and then read our answers, so the
 * Host must be one that we know. A server on a network also accepts a token under any Host, since its daemons reach
 * it by service names and aliases.
 */
export function checkHost({ settings }: Services, { headers, url }: FastifyRequest): void {
  const name = (headers.host ?? '').toLowerCase().replace(/\.?(:\d+)?$/, '');
  if (isIP(name.replace(/^\[(.*)\]$/, '$1')) || /(^|\.)localhost$/.test(name)) return;
  if (healthChecks.includes(url)) return;
  if (!loopback.test(settings.host) && (headers.authorization ?? headers['x-api-key'])) return;

  const known = [new URL(settings.publicUrl).hostname, machineName().toLowerCase(), ...settings.allowedHosts];
  if (known.includes(name)) return;
  throw new Refusal(
    'forbidden',
    `Signalbox does not answer to the name "${name}". Set SIGNALBOX_PUBLIC_URL, or add the name to SIGNALBOX_ALLOWED_HOSTS.`,
  );
}

/** Guards against cross-site requests. A browser sends the cookie from any page on this host, whatever its port. */
export function checkOrigin(
  { settings: { publicUrl } }: Services,
  { method, headers }: FastifyRequest,
): void {
  const { origin, host = '' } = headers;
  const direct = new URL(publicUrl).host === host ? publicUrl : `http://${host}`;
  const ours =
    origin === undefined ? method === 'GET' || method === 'HEAD' : [publicUrl, direct].includes(origin);
  if (!ours) {
    throw new Refusal(
      'forbidden',
      `The request's Origin is not ${publicUrl}. Behind a proxy, set SIGNALBOX_PUBLIC_URL.`,
    );
  }
}
