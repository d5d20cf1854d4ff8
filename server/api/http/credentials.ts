import type { CookieSerializeOptions } from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { authenticate, type Credential } from '../../admin/access/authenticate';
import type { FailureLimit } from '../../admin/access/failure-limit';
import { type Browser, sessionLifeMs } from '../../admin/access/sessions';
import { Refusal } from '../../model/errors';
import type { Principal, Services } from '../../platform/context';
import { checkOrigin } from './origins';

declare module 'fastify' {
  interface FastifyInstance {
    failureLimit: FailureLimit;
  }
}

/** Browsers share cookies between ports, and a demo must not sign anyone out of the real console. */
export const cookieName = ({ settings }: Services) =>
  `signalbox_${new URL(settings.publicUrl).port || 'session'}`;

export const cookieOptions = ({ settings }: Services): CookieSerializeOptions => ({
  httpOnly: true,
  // Not strict, so that a link pasted into a chat opens signed in.
  sameSite: 'lax',
  secure: settings.publicUrl.startsWith('https:'),
});

export const sessionOf = (services: Services, request: FastifyRequest) =>
  request.cookies[cookieName(services)];

export function setSession(services: Services, reply: FastifyReply, session: string | null): FastifyReply {
  return reply.setCookie(cookieName(services), session ?? '', {
    ...cookieOptions(services),
    path: '/',
    maxAge: session ? sessionLifeMs / 1000 : 0,
  });
}

export const browserOf = ({ ip, headers }: FastifyRequest): Browser => ({
  address: ip,
  userAgent: headers['user-agent'] ?? '',
});

export function credentialOf(services: Services, request: FastifyRequest): Credential {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (token) return { kind: 'token', secret: token };

  const session = sessionOf(services, request);
  if (!session) throw new Refusal('unauthenticated', 'Send a token as "Authorization: Bearer TOKEN".');
  checkOrigin(services, request);
  return { kind: 'session', secret: session };
}

/** Whatever checks a secret goes through here, so that its failures count against the caller's address. */
export const limitFailures = <Result>(
  request: FastifyRequest,
  secret: string,
  check: () => Promise<Result>,
) => request.server.failureLimit.check(request.ip, secret, check);

export async function identify(
  services: Services,
  reply: FastifyReply,
  credential = credentialOf(services, reply.request),
): Promise<Principal> {
  try {
    return await limitFailures(reply.request, credential.secret, () => authenticate(services, credential));
  } catch (error) {
    // Clears the dead cookie, or an open tab would keep sending it and use up its address's allowance of failures.
    if (credential.kind === 'session' && error instanceof Refusal) setSession(services, reply, null);
    throw error;
  }
}
