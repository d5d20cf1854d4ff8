import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { accessOf, claimAt, lacksGroups, lacksVerification, nameOf } from '../../admin/access/claims';
import { IdentityProvider } from '../../admin/access/identity-provider';
import { signInAs } from '../../admin/access/sessions';
import { unmatched } from '../../engine/authorisation/new-limit';
import type { Services } from '../../platform/context';
import { browserOf, cookieName, cookieOptions, setSession } from './credentials';
import { backToSignIn } from './sign-in';

export const singleSignOnPath = '/sign-in/oidc';
const callbackPath = `${singleSignOnPath}/callback`;
const awaySeconds = 600;

/** Where to go after signing in. The path is only ever appended to our own origin, so it cannot redirect elsewhere. */
const Destination = z.object({
  next: z
    .string()
    .regex(/^\/[!-~]{0,2000}$/)
    .catch('/'),
});
const Away = Destination.extend({ state: z.string(), nonce: z.string(), verifier: z.string() });

export function registerSingleSignOn(app: FastifyInstance, services: Services): void {
  const { settings, log } = services;
  const { oidc } = settings;
  if (!oidc) return;
  const provider = new IdentityProvider(oidc, services.outbound, () => settings.publicUrl + callbackPath);
  const awayCookie = () => `${cookieName(services)}_oidc`;
  const options = () => ({ ...cookieOptions(services), path: singleSignOnPath, maxAge: awaySeconds });

  app.get(singleSignOnPath, async (request, reply) => {
    const { next } = Destination.parse(request.query);
    try {
      const { url, checks } = await provider.begin();
      reply.setCookie(awayCookie(), String(new URLSearchParams({ ...checks, next })), options());
      return reply.redirect(url);
    } catch (error) {
      log.error({ err: error, issuer: oidc.issuer }, 'The identity provider cannot be reached');
      return backToSignIn(reply, 'provider_down', next);
    }
  });

  app.get(callbackPath, { exposeHeadRoute: false }, async (request, reply) => {
    const { search, searchParams } = new URL(request.url, settings.publicUrl);
    const away = Away.safeParse(Object.fromEntries(new URLSearchParams(request.cookies[awayCookie()]))).data;
    if (away?.state !== searchParams.get('state')) return backToSignIn(reply, 'expired');
    reply.clearCookie(awayCookie(), options());

    const claims = await provider.finish(search, away).catch((error: unknown) => {
      const { error: answer, error_description: description } = error as Record<string, unknown>;
      log.warn({ err: error, answer, description }, 'The identity provider refused a sign-in');
    });
    if (!claims) return backToSignIn(reply, 'provider_refused', away.next);

    const [name, access] = [nameOf(claims) ?? claims.sub, accessOf(claims, oidc)];
    if (lacksGroups(claims, oidc.roleClaim)) {
      log.warn(
        { person: name },
        'The identity provider left out the groups of a person who has over 200. Use app roles, or send only the groups assigned to the application',
      );
      if (!access) return backToSignIn(reply, 'too_many_groups', away.next);
    }
    if (!access) {
      const found = claimAt(claims, oidc.roleClaim) ?? null;
      const why = lacksVerification(claims, oidc.roleClaim)
        ? `: their ${oidc.roleClaim} is not verified`
        : '';
      log.warn(
        { person: name, claim: oidc.roleClaim, found },
        `A person with no role tried to sign in${why}`,
      );
      return backToSignIn(reply, 'no_role', away.next);
    }
    for (const warning of await unmatched(services.db, access.queues))
      log.warn({ person: name }, `SIGNALBOX_OIDC_QUEUES: ${warning}`);
    const session = await signInAs(services, { name, ...access }, browserOf(request));
    return setSession(services, reply, session).redirect(settings.publicUrl + away.next);
  });
}
