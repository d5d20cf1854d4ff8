import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { signInLinkPath, signInWithLink, signInWithToken, signOut } from '../access/sessions';
import { parse, Refusal } from '../model/errors';
import type { Services } from '../platform/context';
import { checkOrigin, sessionOf, setSession } from './credentials';

export const signInPage = '/sign-in';

export function registerSignIn(app: FastifyInstance, services: Services): void {
  // No HEAD route: a chat program that previews the link must not use it up.
  app.get(signInLinkPath, { exposeHeadRoute: false }, async (request, reply) => {
    try {
      const { code } = parse(z.object({ code: z.string() }), request.query);
      return await setSession(services, reply, await signInWithLink(services, code)).redirect('/');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return reply.redirect(`${signInPage}?link=used`);
    }
  });

  app.post('/api/session', async (request, reply) => {
    checkOrigin(services, request);
    const { token } = parse(z.strictObject({ token: z.string().trim() }), request.body);
    return setSession(services, reply, await signInWithToken(services, token)).send({});
  });

  app.delete('/api/session', async (request, reply) => {
    checkOrigin(services, request);
    await signOut(services, sessionOf(services, request) ?? '');
    return setSession(services, reply, null).send({});
  });
}
