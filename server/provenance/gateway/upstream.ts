import { pipeline, Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { type Dispatcher, request as send } from 'undici';
import { limits } from '../../model/limits';
import { duration } from '../../model/text';
import type { Services } from '../../platform/context';
import { createOutbound } from '../../platform/outbound';
import type { Head } from './client-response';
import { Failure } from './failure';
import { headersToReturn } from './headers';
import { parseFields } from './json';
import type { ModelRequest } from './read-request';

export interface Answer {
  head: Head;
  body: Readable;
}

/** This process's connections to the upstreams. */
export class Upstreams {
  readonly #dispatcher: Dispatcher;
  /** For each choice of bases, the one that has answered. */
  readonly #proven = new Map<string, string>();

  constructor(private readonly services: Services) {
    const silenceMs = services.settings.gatewayTimeoutMs;
    this.#dispatcher = createOutbound(services.settings, {
      headersTimeout: silenceMs,
      bodyTimeout: silenceMs,
    });
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async ask(request: ModelRequest, signal: AbortSignal): Promise<Answer> {
    const answer = await this.#askAtBase(request, request.outbound.body, signal);
    if (!request.askedForUsage || ![400, 422].includes(answer.head.status)) return answer;
    // A server that does not know the option must not fail a request that was right as the client wrote it.
    const { text, again } = await peek(answer);
    return /stream_options|include_usage/.test(text) ? this.#askAtBase(request, request.body, signal) : again;
  }

  /** Where a URL can be read in two ways and neither has been proven, a 404 sends the request to the other. */
  async #askAtBase(request: ModelRequest, body: Buffer | undefined, signal: AbortSignal): Promise<Answer> {
    const choice = request.outbound.bases.join(' ');
    const proven = this.#proven.get(choice);
    let refusal: Answer | undefined;
    for (const base of proven ? [proven] : request.outbound.bases) {
      const answer = await this.#send(request, base, body, signal);
      const { status } = answer.head;
      if (status < 300) this.#proven.set(choice, base);
      if (status !== 404) return answer;
      const { text, again } = await peek(answer);
      refusal ??= again;
      // An API that answers for itself at its host's `/v1` is there, and lacks only the model or the endpoint.
      if (/^\w+:\/\/[^/]+\/v1\w*$/.test(base) && parseFields(text)?.error) break;
    }
    return refusal as Answer;
  }

  async #send(request: ModelRequest, base: string, sent: Buffer | undefined, signal: AbortSignal) {
    const { method, target, headers: given } = request.outbound;
    const options = { method, headers: given, body: sent, dispatcher: this.#dispatcher, signal };
    const { statusCode: status, headers, body } = await send(base + target, options);
    // A redirect is neither followed nor passed on, since the client would follow it with its prompt and its token.
    if (status >= 300 && status < 400) {
      await body.dump();
      const message = `Upstream ${request.upstream} answered ${status}, and redirects are not followed. Correct its URL in the settings.`;
      throw free(new Failure(502, 'upstream_redirect', message, false));
    }
    const head = { status, headers: headersToReturn(headers, this.services.masker.mask) };
    const decoder = decoders.get(String(headers['content-encoding']));
    return { head, body: decoder ? pipeline(body, decoder(), () => {}) : body };
  }
}

/** For a server that compresses although it was asked not to. */
const decoders = new Map([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

export function checkSize(bytes: number): void {
  if (bytes <= limits.modelAnswerBytes) return;
  const message = `The answer is larger than ${limits.modelAnswerBytes / 2 ** 20} MiB.`;
  throw new Failure(502, 'too_large', message, false);
}

/** Reads an error's body, and gives the answer back as it was. */
async function peek({ head, body }: Answer): Promise<{ text: string; again: Answer }> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  for await (const piece of body as AsyncIterable<Buffer>) {
    checkSize((bytes += piece.length));
    pieces.push(piece);
  }
  return { text: Buffer.concat(pieces).toString(), again: { head, body: Readable.from(pieces) } };
}

const free = (failure: Failure) => Object.assign(failure, { free: true });
const neverConnected = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** The error for a call that got no complete answer. It names the upstream, and keeps its address from the agent. */
export function failureOf({ settings }: Services, { upstream }: ModelRequest, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  if (code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT') {
    const silence = duration(settings.gatewayTimeoutMs);
    return new Failure(504, 'upstream_timeout', `Upstream ${upstream} sent nothing for ${silence}.`);
  }
  const cause = code === 'UND_ERR_SOCKET' ? message : (code ?? message);
  const failure = new Failure(
    502,
    'upstream_failed',
    `The connection to upstream ${upstream} failed: ${cause}.`,
  );
  return neverConnected.test(code ?? '') ? free(failure) : failure;
}
