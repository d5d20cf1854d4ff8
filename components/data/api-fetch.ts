import type { Problem } from '@/server/model/errors';

/** `fetch`, with errors worded for a person. A session that has ended leads to the sign-in page. */
export async function apiFetch(input: RequestInfo | URL, init?: object): Promise<Response> {
  const response = await fetch(input, init).catch((cause: unknown) => {
    throw new Error('Signalbox cannot be reached.', { cause });
  });
  if (response.status === 401 && location.pathname !== '/sign-in') {
    location.assign(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`);
  }
  if (response.headers.get('content-type')?.startsWith('application/problem+json')) {
    throw new Error(((await response.json()) as Problem).detail);
  }
  if (!response.ok && !response.headers.get('content-type')?.startsWith('application/json')) {
    throw new Error(`Signalbox cannot be reached: something in between answered ${response.status}.`);
  }
  return response;
}
