import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { OpenCalls } from '../../admin/access/open-calls';
import type { Problem } from '../../model/errors';
import { limits } from '../../model/limits';
import type { Principal, Services } from '../../platform/context';
import { refusalOf } from '../../platform/refusal-of';
import { callerOf, callModel } from '../../provenance/gateway/call-model';
import { CallsInFlight } from '../../provenance/gateway/calls-in-flight';
import { Failure } from '../../provenance/gateway/failure';
import type { ClientResponse } from '../../provenance/gateway/client-response';
import { readCredential } from '../../provenance/gateway/headers';
import { identify } from './credentials';
import { cutOnRevocation } from './guard';

const rememberedCallers = 10_000;

/** The model gateway. Bodies pass as bytes, and errors take the shape that the providers' SDKs read. */
export function registerGateway(app: FastifyInstance, services: Services): void {
  void app.register((scope, _options, done) => {
    const inFlight = new CallsInFlight(services);
    const calls = new OpenCalls(services);
    // Whose token it is never changes. Whether it still holds is checked by the statement that admits each call.
    const callers = new Map<string, Principal>();
    let closing: Promise<void> | undefined;
    // Closing begins with the shutdown and is awaited at its end, so that model calls and connections share one grace
    // period.
    scope.addHook('preClose', (done) => {
      closing = inFlight.close();
      done();
    });
    scope.addHook('onClose', async () => {
      await (closing ?? inFlight.close());
      calls.close();
    });

    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    scope.addHook('onSend', async (_request, reply, payload) => {
      const { status, code, detail } = JSON.parse(payload as string) as Problem;
      const { head, body } = new Failure(status, code, detail);
      reply.headers(head.headers);
      return body;
    });

    scope.decorateRequest('ctx');
    scope.addHook('onRequest', async (request, reply) => {
      const credential = {
        kind: 'token',
        secret: readCredential(request.headers, request.url).token,
      } as const;
      const { signal, end } = calls.open(credential);
      reply.raw.once('close', end);
      const principal = callers.get(credential.secret) ?? (await identify(services, reply, credential));
      callerOf(principal);
      if (callers.size >= rememberedCallers) callers.clear();
      callers.set(credential.secret, principal);
      cutOnRevocation(signal, reply);
      request.ctx = { ...services, principal, signal };
    });

    scope.all('/gateway/*', { bodyLimit: limits.modelRequestBytes }, async (request, reply) => {
      const { ctx, method, url, headers } = request;
      const incoming = { method, url, headers, body: request.body as Buffer | undefined };
      const client = clientResponseOf(reply.raw, ctx.signal, () => void reply.hijack());
      try {
        await callModel(ctx, inFlight, incoming, client);
      } catch (error) {
        callers.delete(ctx.principal.secret);
        if (!reply.sent && error instanceof Failure) return sendFailure(client, error);
        if (!reply.sent) throw error;
        refusalOf(error, services.log);
        client.cut();
      }
    });
    done();
  });
}

function sendFailure(client: ClientResponse, { head, body }: Failure): void {
  client.begin(head);
  void client.write(body, client.hungUp);
  client.end();
}

function clientResponseOf(
  response: ServerResponse,
  hungUp: AbortSignal,
  takeOver: () => void,
): ClientResponse {
  return {
    hungUp,
    begin({ status, headers }) {
      takeOver();
      // Without `x-accel-buffering`, nginx buffers a stream before it passes it on.
      response.writeHead(status, { ...headers, 'cache-control': 'no-store', 'x-accel-buffering': 'no' });
      response.flushHeaders();
    },
    async write(bytes, stopWaiting) {
      if (hungUp.aborted || response.write(bytes)) return;
      await once(response, 'drain', { signal: AbortSignal.any([hungUp, stopWaiting]) }).catch(() => {});
    },
    end: () => void response.end(),
    cut() {
      takeOver();
      response.socket?.destroySoon();
    },
  };
}
