import { type Dispatcher, fetch } from 'undici';
import { duration } from '../../model/text';
import type { Services } from '../../platform/context';
import { Failure } from './failure';
import type { Head } from './client-response';
import type { ModelRequest } from './read-request';

/**
 * The response headers that SDKs read. No other is passed on, since an upstream's cookie or policy would apply to the
 * console.
 */
const passed =
  /^(content-type|retry-after(-ms)?|x-should-retry|(x-)?request-id|(x-ratelimit|openai|anthropic)-.+)$/;

export async function ask(
  { masker }: Services,
  { upstream, outbound: { url, ...outbound } }: ModelRequest,
  dispatcher: Dispatcher,
  signal: AbortSignal,
): Promise<{ head: Head; body: AsyncIterable<Uint8Array> | Uint8Array[] }> {
  const response = await fetch(url, {
    ...outbound,
    // Compression holds a stream's events back.
    headers: { ...outbound.headers, 'user-agent': 'signalbox', 'accept-encoding': 'identity' },
    redirect: 'manual',
    dispatcher,
    signal,
  });
  const { status, headers, body } = response;
  // A redirect is neither followed nor passed on, since the client would follow it with its prompt and its token.
  if (status >= 300 && status < 400) {
    await body?.cancel();
    const message = `Upstream ${upstream} answered ${status}, and redirects are not followed. Correct its URL in the settings.`;
    throw new Failure(502, 'upstream_redirect', message, false);
  }
  const kept = [...headers].filter(([name]) => passed.test(name));
  const head = {
    status,
    headers: Object.fromEntries(kept.map(([name, value]) => [name, masker.mask(value)])),
  };
  return { head, body: (body as AsyncIterable<Uint8Array> | null) ?? [] };
}

/** The error for a call that got no complete answer. It names the upstream, and keeps its address from the agent. */
export function failureOf({ settings }: Services, { upstream }: ModelRequest, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  if (code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT') {
    const silence = duration(settings.gatewayTimeoutMs);
    return new Failure(504, 'upstream_timeout', `Upstream ${upstream} sent nothing for ${silence}.`);
  }
  const cause = code === 'UND_ERR_SOCKET' ? message : (code ?? message);
  return new Failure(502, 'upstream_failed', `The connection to upstream ${upstream} failed: ${cause}.`);
}
