import type { FastifyInstance } from 'fastify';
import { FailureLimit } from '../../admin/access/failure-limit';
import type { Services } from '../../platform/context';
import { checkHost } from './origins';

/** The checks and headers of every request, whether or not its route needs a credential. */
export function protect(app: FastifyInstance, services: Services): void {
  app.decorate('failureLimit', new FailureLimit(services.log));
  app.addHook('onRequest', (request, reply, done) => {
    // On the raw response, since Next and streams write to that.
    reply.raw.setHeader('x-content-type-options', 'nosniff');
    if (!request.url.startsWith('/_next/static/')) reply.raw.setHeader('cache-control', 'no-store');
    checkHost(services, request);
    done();
  });
}
