import type { FastifyInstance } from 'fastify';
import { Problem } from '../../model/errors';
import { Imported, ImportQuery } from '../../model/source';
import { importFile } from '../../sources/import-file';
import { apiPrefix } from './rest';

/** The one route of the API whose body is a file. It needs a scope of its own, in which no body is parsed. */
export function upload(scope: FastifyInstance, _options: unknown, done: () => void): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', (_request, _body, parsed) => parsed(null));

  const schema = {
    operationId: 'importFile',
    summary: 'Import a file as a snapshot. Importing it again updates it, and answers 200',
    description: "Roles: admin. The body is the file's bytes, and its format is told from them.",
    tags: ['sources'],
    querystring: ImportQuery,
    response: {
      200: Imported,
      201: Imported,
      default: { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } },
    },
  };
  scope.post(`${apiPrefix}/sources`, { schema }, async ({ ctx, query, raw, headers }, reply) => {
    try {
      const imported = await importFile(ctx, { query, body: raw, bytes: Number(headers['content-length']) });
      return reply.status(imported.updated ? 200 : 201).send(imported);
    } finally {
      // A client that is still sending may not read a refusal until it has finished.
      raw.resume();
    }
  });
  done();
}
