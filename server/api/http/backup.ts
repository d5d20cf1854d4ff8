import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { takeBackup } from '../../admin/backup/take-backup';
import { Problem } from '../../model/errors';
import { cutOnRevocation } from './guard';
import { apiPrefix } from './rest';

const schema = {
  operationId: 'downloadBackup',
  summary: 'Download a backup of the whole database, as of one instant',
  description: 'Roles: admin. Gzipped JSON lines, which `signalbox restore` reads.',
  tags: ['backup'],
  response: {
    200: { description: 'The backup', content: { 'application/gzip': { schema: z.file() } } },
    default: { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } },
  },
};

export function registerBackup(scope: FastifyInstance): void {
  scope.get(`${apiPrefix}/backup`, { schema, exposeHeadRoute: false }, ({ ctx }, reply) => {
    const backup = takeBackup(ctx).on('error', (err) => {
      if (!ctx.signal.aborted) ctx.log.error({ err }, 'A backup failed');
    });
    cutOnRevocation(ctx.signal, reply);
    return reply.type('application/gzip').header('cache-control', 'no-store').send(backup);
  });
}
