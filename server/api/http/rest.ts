import swagger from '@fastify/swagger';
import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchema } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import * as z from 'zod';
import { invalid, Problem, Refusal } from '../../model/errors';
import { idempotencyOf } from '../../platform/idempotency-key';
import { fromFastify } from './problems';
import type { Route } from './route';
import { routes } from './routes';

export const apiPrefix = '/api/v1';

/** Generates the OpenAPI document from the routes that are added after it. */
export async function registerOpenApi(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Signalbox', version: '1' },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    hideUntagged: true,
    stripBasePath: false,
    transform: jsonSchemaTransform,
    transformObject(input) {
      const document = jsonSchemaTransformObject(input) as { components: { schemas: object } };
      // They come in the order in which their modules were loaded, which is not always the same.
      const schemas = Object.entries(document.components.schemas).sort(([a], [b]) => (a < b ? -1 : 1));
      return { ...document, components: { ...document.components, schemas: Object.fromEntries(schemas) } };
    },
  });
  app.get(`${apiPrefix}/openapi.json`, () => app.swagger());
}

export function registerRest(scope: FastifyInstance): void {
  for (const route of routes) {
    scope.route({
      method: route.method,
      url: apiPrefix + route.path,
      // Described only when the document is asked for.
      config: { swaggerTransform: (input) => jsonSchemaTransform({ ...input, schema: describe(route) }) },
      onError: route.onRefusal ? [reportingTo(route.onRefusal)] : [],
      async handler(request, reply) {
        const { method, headers, url, body } = request;
        const idempotency =
          method === 'POST' ? idempotencyOf(headers['idempotency-key'], url, body) : undefined;
        const answer = await route.verb({ ...request.ctx, idempotency }, inputOf(request));
        return reply.status(route.status).send(answer);
      },
    });
  }
}

/** A hook that Fastify awaits before it sends an error. */
const reportingTo =
  (onRefusal: NonNullable<Route['onRefusal']>) =>
  async (request: FastifyRequest, reply: FastifyReply, error: unknown): Promise<void> => {
    const refusal = fromFastify(error, reply);
    // A request that was refused for its credential has no context.
    if (refusal instanceof Refusal && request.ctx) await onRefusal(request.ctx, request, refusal);
  };

/** A verb's input is the path's parameters, with the query of a GET or the body of a POST. */
function inputOf({ method, params, query, body = {} }: FastifyRequest): object {
  const fields = method === 'POST' ? body : query;
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields))
    throw invalid('body', 'Must be a JSON object');

  const [stray] = [
    ...Object.keys(params as object).filter((name) => name in fields),
    ...(method === 'POST' ? Object.keys(query as object) : []),
  ];
  if (stray !== undefined) throw invalid(stray, 'Unknown field');
  return { ...fields, ...(params as object) };
}

const IdempotencyHeader = z.object({
  'idempotency-key': z
    .string()
    .optional()
    .describe('The same key and body give the first answer again for 24 hours'),
});

function describe({ method, path, status, operationId, verb }: Route): FastifySchema {
  const { id, ...fields } = verb.input.shape as z.ZodRawShape;
  return {
    operationId,
    summary: verb.summary,
    description: `Roles: ${verb.allow.join(', ')}.`,
    tags: [path.split('/')[1] ?? ''],
    ...(id && { params: z.object({ id }) }),
    ...(method === 'GET'
      ? { querystring: z.object(fields) }
      : { body: z.strictObject(fields), headers: IdempotencyHeader }),
    response: {
      [status]: verb.output,
      default: { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } },
    },
  };
}
