import type { FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';
import { signInLinkPath, signInWithLink, signInWithToken, signOut } from '../../admin/access/sessions';
import type { SignInFailure } from '../../model/access';
import { parse, Refusal } from '../../model/errors';
import type { Services } from '../../platform/context';
import { browserOf, limitFailures, sessionOf, setSession } from './credentials';
import { checkOrigin } from './origins';

export const signInPage = '/sign-in';

export const backToSignIn = (reply: FastifyReply, failed: SignInFailure, next?: string) =>
  reply.redirect(`${signInPage}?${new URLSearchParams({ failed, ...(next && { next }) })}`);

export function registerSignIn(app: FastifyInstance, services: Services): void {
  // No HEAD route: a chat program that previews the link must not use it up.
  app.get(signInLinkPath, { exposeHeadRoute: false }, async (request, reply) => {
    try {
      const { code } = parse(z.object({ code: z.string() }), request.query);
      const session = await limitFailures(request, code, () =>
        signInWithLink(services, code, browserOf(request)),
      );
      return await setSession(services, reply, session).redirect('/');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return backToSignIn(reply, error.code === 'rate_limited' ? 'rate_limited' : 'link_used');
    }
  });

  // The route needs no credential, so its body limit is small.
  app.post('/api/session', { bodyLimit: 2 ** 20 }, async (request, reply) => {
    checkOrigin(services, request);
    const { token } = parse(z.strictObject({ token: z.string().trim() }), request.body);
    const session = await limitFailures(request, token, () =>
      signInWithToken(services, token, browserOf(request)),
    );
    return setSession(services, reply, session).send({});
  });

  app.delete('/api/session', async (request, reply) => {
    checkOrigin(services, request);
    await signOut(services, sessionOf(services, request) ?? '');
    return setSession(services, reply, null).send({});
  });
}
