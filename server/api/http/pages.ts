import { randomBytes } from 'node:crypto';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../../model/errors';
import type { Services } from '../../platform/context';
import { withoutHeapGrowth } from '../../platform/heap';
import { packageRoot } from '../../platform/package-root';
import { identify } from './credentials';
import { pageHeaders } from './page-headers';
import { signInPage } from './sign-in';
import { singleSignOnPath } from './single-sign-on';

async function startNext() {
  // The pages bring their own copies of Zod and of the model. Zod would file their named schemas in one registry with
  // ours, and the OpenAPI document would then have two of each. Our copy keeps the registry that it has.
  Reflect.deleteProperty(globalThis, '__zod_globalRegistry');
  const { default: next } = await import('next');
  const app = next({ dir: packageRoot, dev: process.env.NODE_ENV === 'development', quiet: true });
  await app.prepare();
  return app;
}

/** Hands the console's pages to Next. They hold no data: that comes through tRPC. */
export function registerPages(app: FastifyInstance, services: Services): void {
  // Started by the first visit, so that a server that only daemons talk to never pays for it.
  let next: ReturnType<typeof startNext> | undefined;

  const render = (request: FastifyRequest, reply: FastifyReply) =>
    next ? handOver(request, reply) : withoutHeapGrowth(() => handOver(request, reply));

  async function handOver(request: FastifyRequest, reply: FastifyReply) {
    const handle = (await (next ??= startNext())).getRequestHandler();
    const { oidc, publicUrl } = services.settings;
    const nonce = randomBytes(16).toString('base64');
    const headers = pageHeaders(nonce);
    // Next reads the nonce for its scripts from the request's policy. The two `x-` headers are read by our own pages.
    Object.assign(request.raw.headers, {
      'content-security-policy': headers['content-security-policy'],
      'x-nonce': nonce,
      'x-single-sign-on': oidc ? publicUrl + singleSignOnPath : '',
    });
    reply.hijack();
    reply.raw.setHeaders(new Headers(headers));
    await handle(request.raw, reply.raw);
  }

  for (const path of [signInPage, '/_next/static/*', '/icon.svg']) app.get(path, render);

  app.get('/*', async (request, reply) => {
    try {
      await identify(services, reply);
    } catch (error) {
      // With the database down the page still loads, so that it can say so.
      if (error instanceof Refusal)
        return reply.redirect(`${signInPage}?next=${encodeURIComponent(request.url)}`);
    }
    return render(request, reply);
  });

  app.addHook('onClose', async () => (await next)?.close());
}
