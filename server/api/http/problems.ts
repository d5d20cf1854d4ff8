import type { FastifyError, FastifyReply } from 'fastify';
import { failureWindowSeconds } from '../../admin/access/failure-limit';
import { Refusal } from '../../model/errors';
import type { Log } from '../../platform/log';
import { refusalOf } from '../../platform/refusal-of';

/** Turns Fastify's errors about a request into our refusals. */
export function fromFastify(error: unknown, reply: FastifyReply): unknown {
  const { statusCode, message } = error as FastifyError;
  if (statusCode === 413) {
    return new Refusal(
      'too_large',
      `This request may be at most ${reply.request.routeOptions.bodyLimit / 2 ** 20} MiB.`,
    );
  }
  return statusCode !== undefined && statusCode < 500 ? new Refusal('malformed', message) : error;
}

export function sendProblem(reply: FastifyReply, error: unknown, log: Log): FastifyReply {
  const problem = refusalOf(fromFastify(error, reply), log).toProblem();
  if (problem.code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  if (problem.code === 'unavailable') reply.header('retry-after', '1');
  if (problem.code === 'rate_limited') reply.header('retry-after', failureWindowSeconds);
  // Closing with the body unread resets the connection, and the client may never see this answer.
  if (problem.code === 'too_large') reply.removeHeader('connection');
  return reply.status(problem.status).type('application/problem+json').send(JSON.stringify(problem));
}
