import type { FastifyInstance, FastifyReply } from 'fastify';
import * as z from 'zod';
import { signInLinkPath, signInWithLink, signInWithToken, signOut } from '../../admin/access/sessions';
import type { SignInFailure } from '../../model/access';
import { parse } from '../../model/errors';
import type { Services } from '../../platform/context';
import { browserOf, limitFailures, sessionOf, setSession } from './credentials';
import { checkOrigin } from './origins';

export const signInPage = '/sign-in';

export const backToSignIn = (reply: FastifyReply, failed: SignInFailure, next?: string) =>
  reply.redirect(`${signInPage}?${new URLSearchParams({ failed, ...(next && { next }) })}`);

/** For routes that need no credential. */
const smallBody = { bodyLimit: 2 ** 20 };

export function registerSignIn(app: FastifyInstance, services: Services): void {
  // A chat program fetches a link to preview it, so fetching spends nothing. The sign-in page posts the code.
  app.get(signInLinkPath, (request, reply) => {
    const { code } = z.object({ code: z.string() }).catch({ code: '' }).parse(request.query);
    return reply.redirect(`${signInPage}#${new URLSearchParams({ code })}`);
  });

  app.post(signInLinkPath, smallBody, async (request, reply) => {
    checkOrigin(services, request);
    const { code } = parse(z.strictObject({ code: z.string() }), request.body);
    const session = await limitFailures(request, code, () =>
      signInWithLink(services, code, browserOf(request)),
    );
    return setSession(services, reply, session).send({});
  });

  app.post('/api/session', smallBody, async (request, reply) => {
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
