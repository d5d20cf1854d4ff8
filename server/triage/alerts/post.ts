import { createHmac } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { type Dispatcher, request } from 'undici';
import type { Alert, AlertMessage } from '../../platform/generated/client';

export const secretPrefix = 'whsec_';
export const postTimeoutMs = 15_000;
const longestQuietMs = 3_600_000;

export interface Posted {
  /** Null when it was delivered. */
  error: string | null;
  /** The destination asks never to be called again. */
  gone?: boolean;
  /** How long the destination asked us to wait, in `Retry-After`. */
  quietMs?: number;
}

/** One try at a Standard Webhook. A redirect is not followed, and only the answer's status is kept. */
export async function post(
  dispatcher: Dispatcher,
  { url, secret }: Pick<Alert, 'url' | 'secret'>,
  { id, body }: Pick<AlertMessage, 'id' | 'body'>,
  stopping?: AbortSignal,
): Promise<Posted> {
  // This machine's time and not the database's, since the receiver compares it with its own clock.
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(secretPrefix.length), 'base64');
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'Signalbox',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  };

  const timeout = AbortSignal.timeout(postTimeoutMs);
  try {
    const signal = AbortSignal.any(stopping ? [timeout, stopping] : [timeout]);
    const { statusCode, ...answer } = await request(url, {
      method: 'POST',
      headers,
      body,
      signal,
      dispatcher,
    });
    await answer.body.dump().catch(() => {});
    if (statusCode < 300) return { error: null };
    return {
      error: `It answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim() + '.',
      gone: statusCode === 410,
      quietMs: waitOf(String(answer.headers['retry-after'])),
    };
  } catch (error) {
    if (stopping?.aborted) return { error: 'The try was cut short.' };
    if (timeout.aborted) return { error: `It did not answer within ${postTimeoutMs / 1000} s.` };
    const { message, code } = error as NodeJS.ErrnoException;
    return { error: `It could not be reached: ${message.trim() || code}.` };
  }
}

function waitOf(retryAfter: string): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return ms > 0 ? Math.min(ms, longestQuietMs) : undefined;
}
