import type { IncomingMessage } from 'node:http';
import { basename } from 'node:path/posix';
import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { findAttemptArtifact, findTaskArtifact } from '../../engine/artifacts/find-artifact';
import { ArtifactPlace, saveArtifact } from '../../engine/artifacts/save-artifact';
import { bytesOf } from '../../engine/readers/artifacts';
import { Artifact, isImage } from '../../model/artifact';
import { Problem, Refusal } from '../../model/errors';
import { cutOnRevocation } from './guard';
import { apiPrefix } from './rest';

/** How long the rest of a refused body is read, since a client that is still sending may not look for an answer. */
const drainMs = 10_000;
/** Types that a browser neither runs nor renders as a page, even if a script or a frame of ours were to name them. */
const inertType =
  /^(text\/(plain|markdown|csv|tab-separated-values)|application\/(json|pdf|zip|gzip|x-tar)|(audio|video)\/.*)$/;

const problem = { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } };
const file = { 'application/octet-stream': { schema: z.file() } };

/** The routes whose bodies are an artifact's bytes. They need a scope of their own, in which no body is parsed. */
export function artifacts(scope: FastifyInstance, _options: unknown, done: () => void): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', (_request, _body, parsed) => parsed(null));

  /** A name's slashes may be escaped or not. Only the first form can be put in the OpenAPI document. */
  function route(method: 'GET' | 'PUT', owners: string, described: object, handler: Handler) {
    const url = `${apiPrefix}/${owners}/:id/artifacts`;
    const schema = { ...described, tags: [owners], params: ArtifactPlace };
    scope.route({ method, url: `${url}/:name`, schema, handler });
    scope.route({ method, url: `${url}/*`, handler });
  }

  route(
    'PUT',
    'attempts',
    {
      operationId: 'saveArtifact',
      summary: 'Keep a file as an artifact of the attempt, in place of any of that name',
      description: 'Roles: daemon, attempt. Past 100 MiB it is refused, and the attempt fails.',
      consumes: Object.keys(file),
      body: z.file(),
      response: { 201: Artifact, default: problem },
    },
    upload,
  );
  for (const [owners, operationId, find] of [
    ['tasks', 'downloadTaskArtifact', findTaskArtifact],
    ['attempts', 'downloadAttemptArtifact', findAttemptArtifact],
  ] as const) {
    const response = {
      200: { description: 'Its bytes. `ETag` is their SHA-256', content: file },
      default: problem,
    };
    const described = { operationId, summary: find.summary, description: `Roles: ${find.allow.join(', ')}.` };
    route('GET', owners, { ...described, response }, async (request, reply) =>
      download(await find(request.ctx, placeOf(request)), request, reply),
    );
  }
  done();
}

type Handler = (request: FastifyRequest, reply: FastifyReply) => Promise<FastifyReply>;

function placeOf({ params }: FastifyRequest) {
  const { id, name, '*': path } = params as Record<string, string | undefined>;
  return { id, name: name ?? path };
}

async function upload(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
  const { ctx, raw, headers } = request;
  cutOnRevocation(ctx.signal, reply);
  try {
    const artifact = await saveArtifact(ctx, placeOf(request), {
      body: raw.iterator({ destroyOnReturn: false }),
      bytes: Number(headers['content-length'] ?? 0),
      contentType: headers['content-type'],
    });
    return reply.status(201).send(artifact);
  } catch (error) {
    if (error === raw.errored) throw new Refusal('malformed', 'The upload broke off before its end.');
    drain(raw);
    throw error;
  }
}

function drain(request: IncomingMessage): void {
  setTimeout(() => request.complete || request.destroy(), drainMs).unref();
  request.resume();
}

/** An agent wrote these bytes, so a browser is told in three ways not to run them in the console's origin. */
function download(artifact: Artifact, { ctx, method }: FastifyRequest, reply: FastifyReply): FastifyReply {
  const escaped = encodeURIComponent(basename(artifact.name)).replace(/['()*]/g, escapeMark);
  cutOnRevocation(ctx.signal, reply);
  return reply
    .type(servedType(artifact))
    .headers({
      'content-length': artifact.bytes,
      'content-disposition': `attachment; filename*=UTF-8''${escaped}`,
      'content-security-policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
      'cross-origin-resource-policy': 'same-origin',
      etag: `"${artifact.sha256}"`,
    })
    .send(Readable.from(method === 'HEAD' ? [] : bytesOf(ctx.direct, artifact), { objectMode: false }));
}

const escapeMark = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;

function servedType(artifact: Artifact): string {
  const { mediaType, isText } = artifact;
  if (isImage(artifact)) return mediaType;
  // The extension .ts is also that of a kind of video.
  const isKept = inertType.test(mediaType) && !(isText && /^(audio|video)\//.test(mediaType));
  const type = isKept ? mediaType : isText ? 'text/plain' : 'application/octet-stream';
  return isText && type.startsWith('text/') ? `${type}; charset=utf-8` : type;
}
