import { createHash, randomUUID } from 'node:crypto';

/**
 * A `fetch` for the OpenAI and Anthropic clients that gives each call an `Idempotency-Key`, and the call's retries
 * the same one. The clients tell `fetch` only the number of the retry, so a retry takes the key of an identical
 * request that failed with the number before. Two such calls may swap keys, and never share one.
 */
export function keyedFetch(): typeof fetch {
  /** The keys of failed requests, by the retry that is expected. */
  const failed = new Map<string, string[]>();

  return async (url, init = {}) => {
    const headers = new Headers(init.headers);
    const count = headers.get('x-stainless-retry-count');
    const { method, body = '' } = init;
    if (
      count === null ||
      headers.has('idempotency-key') ||
      url instanceof Request ||
      typeof body !== 'string'
    )
      return fetch(url, init);

    const digest = digestOf(method, url, headers, body);
    const [thisTry, nextTry] = [`${Number(count)} ${digest}`, `${Number(count) + 1} ${digest}`];
    const key = failed.get(thisTry)?.pop() ?? randomUUID();
    if (failed.get(thisTry)?.length === 0) failed.delete(thisTry);
    headers.set('idempotency-key', key);

    const expectRetry = () => failed.set(nextTry, [...(failed.get(nextTry) ?? []), key]);
    try {
      const response = await readIfPlain(await fetch(url, { ...init, headers }));
      if (!response.ok) expectRetry();
      return response;
    } catch (error) {
      expectRetry();
      throw error;
    }
  };
}

/** The gateway refuses a key that comes with another request, and it counts these headers as part of one. */
const comparedHeaders = [
  'content-type',
  'content-encoding',
  'anthropic-version',
  'anthropic-beta',
  'openai-beta',
];

const digestOf = (method: string | undefined, url: string | URL, headers: Headers, body: string) =>
  createHash('sha256')
    .update(JSON.stringify([method, url, comparedHeaders.map((name) => headers.get(name))]))
    .update(body)
    .digest('hex');

/** Anthropic's client also retries an answer whose body breaks off, so that failure must be seen here. */
async function readIfPlain(response: Response): Promise<Response> {
  const streamed = response.headers.get('content-type')?.startsWith('text/event-stream');
  if (!response.ok || !response.body || streamed) return response;
  return new Response(await response.arrayBuffer(), response);
}
