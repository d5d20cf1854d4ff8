import { fastifyRequestHandler } from '@trpc/server/adapters/fastify';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { checkJson } from '../../model/json';
import { decodeUtf8 } from '../../platform/utf8';
import { Pace } from '../trpc/pace';
import { router } from '../trpc/router';

/** The console's procedures. tRPC's own plugin would hand a body to `JSON.parse` without the API's checks. */
export function trpc(scope: FastifyInstance, _options: unknown, done: () => void): void {
  const pace = new Pace();
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, parsed) => parsed(null, body));

  scope.all('/api/trpc/:path', async (req: FastifyRequest<{ Params: { path: string } }>, res) => {
    if (req.body instanceof Buffer) {
      const text = decodeUtf8(req.body, 'The body');
      checkJson(text);
      req.body = text;
    }
    await fastifyRequestHandler({
      router,
      allowMethodOverride: true,
      createContext: () => ({ ...req.ctx, pace, keyHeader: req.headers['idempotency-key'] }),
      req,
      res,
      path: req.params.path,
    });
  });
  done();
}
