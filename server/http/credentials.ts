import type { FastifyReply, FastifyRequest } from 'fastify';
import { authenticateSession, authenticateToken } from '../access/authenticate';
import { sessionLifeMs } from '../access/sessions';
import { Refusal } from '../model/errors';
import type { Principal, Services } from '../platform/context';

/** Browsers share cookies between ports, and a demo must not sign anyone out of the real console. */
const cookieName = ({ settings }: Services) => `signalbox_${new URL(settings.publicUrl).port || 'session'}`;

export const sessionOf = (services: Services, request: FastifyRequest) =>
  request.cookies[cookieName(services)];

export function setSession(services: Services, reply: FastifyReply, session: string | null): FastifyReply {
  return reply.setCookie(cookieName(services), session ?? '', {
    path: '/',
    httpOnly: true,
    // Not strict, so that a link pasted into a chat opens signed in.
    sameSite: 'lax',
    secure: services.settings.publicUrl.startsWith('https:'),
    maxAge: session ? sessionLifeMs / 1000 : 0,
  });
}

/** A browser sends the cookie from any page on this host, whatever its port, so the cookie alone proves too little. */
export function checkOrigin({ settings }: Services, { method, headers }: FastifyRequest): void {
  const { origin, host = '' } = headers;
  const ours =
    origin === undefined
      ? method === 'GET' || method === 'HEAD'
      : [settings.publicUrl, `http://${host}`].includes(origin);
  if (!ours) {
    throw new Refusal(
      'forbidden',
      `The request's Origin is not ${settings.publicUrl}. Behind a proxy, set SIGNALBOX_PUBLIC_URL.`,
    );
  }
}

export async function identify(services: Services, request: FastifyRequest): Promise<Principal> {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (token) return authenticateToken(services, token);

  const session = sessionOf(services, request);
  if (!session) throw new Refusal('unauthenticated', 'Send a token as "Authorization: Bearer TOKEN".');
  checkOrigin(services, request);
  return authenticateSession(services, session);
}
