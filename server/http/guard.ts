import type { FastifyInstance } from 'fastify';
import type { Context, Services } from '../platform/context';
import { identify } from './credentials';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on every route behind `guard`. */
    ctx: Context;
  }
}

/** Demands a credential for every route of this scope, before any of the body is read. */
export function guard(scope: FastifyInstance, services: Services): void {
  const underWay = new Set<AbortController>();

  scope.decorateRequest('ctx');
  scope.addHook('onRequest', async (request, reply) => {
    const call = new AbortController();
    underWay.add(call);
    reply.raw.once('close', () => {
      underWay.delete(call);
      call.abort(null);
    });
    request.ctx = { ...services, principal: await identify(services, request), signal: call.signal };
  });

  // Long polls and streams would otherwise keep the server from closing.
  scope.addHook('preClose', (done) => {
    for (const call of underWay) call.abort(null);
    done();
  });
}
