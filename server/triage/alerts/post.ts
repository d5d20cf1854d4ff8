import { createHmac } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { type Dispatcher, request } from 'undici';
import * as z from 'zod';
import type { Readable } from 'node:stream';
import { shortLine } from '../../model/words';
import type { Alert, AlertMessage } from '../../platform/generated/client';

export const secretPrefix = 'whsec_';
const postTimeoutMs = 15_000;
/** If the process dies in mid-try, another takes over after this long. */
export const leaseMs = 2 * postTimeoutMs;
/** After a 429 that names no time, which PagerDuty's does not. */
const rateLimitedMs = 60_000;
const refusalBytes = 4096;
const longestQuietMs = 3_600_000;

export interface Posted {
  /** Null when it was delivered. */
  error: string | null;
  /** The destination asks never to be called again. */
  gone?: boolean;
  /** The same message would be refused again. */
  final?: boolean;
  /** How long the destination asked us to wait, in `Retry-After`. */
  quietMs?: number;
}

type Destination = Pick<Alert, 'url' | 'secret' | 'format' | 'routingKey'>;

/** One try, signed as a Standard Webhook. A redirect is not followed. */
export async function post(
  dispatcher: Dispatcher,
  destination: Destination,
  { id, body: stored }: Pick<AlertMessage, 'id' | 'body'>,
  stopping?: AbortSignal,
): Promise<Posted> {
  const { url, secret, format, routingKey } = destination;
  const body = routingKey
    ? JSON.stringify({ routing_key: routingKey, ...(JSON.parse(stored) as object) })
    : stored;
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
    // A plain webhook may be any private address, so what it answers is not ours to show.
    const explains = statusCode >= 300 && format !== 'webhook';
    const cause = explains ? causeIn(await firstBytes(answer.body).catch(() => ''), destination) : '';
    if (!explains) await answer.body.dump().catch(() => {});
    if (statusCode < 300) return { error: null };
    return {
      error:
        `It answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim() + (cause ? `: ${cause}` : '.'),
      final: format === 'pagerduty' && statusCode === 400,
      gone: statusCode === 410,
      quietMs:
        waitOf(String(answer.headers['retry-after'])) ??
        (explains && statusCode === 429 ? rateLimitedMs : undefined),
    };
  } catch (error) {
    if (stopping?.aborted) return { error: 'The try was cut short.' };
    if (timeout.aborted) return { error: `It did not answer within ${postTimeoutMs / 1000} s.` };
    const { message, code } = error as NodeJS.ErrnoException;
    return { error: `It could not be reached: ${message.trim() || code}.` };
  }
}

async function firstBytes(body: Readable): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > refusalBytes) break;
  }
  return bytes.subarray(0, refusalBytes).toString();
}

const ExplainedRefusal = z.object({
  error: z.string().optional(),
  message: z.string().optional(),
  errors: z.array(z.string()).optional(),
});

/** Slack refuses with a word such as `channel_is_archived`, and PagerDuty with JSON. A proxy's HTML page is dropped. */
function causeIn(body: string, { url, routingKey }: Destination): string {
  if (body.trimStart().startsWith('<')) return '';
  let cause = body;
  try {
    const { error, message, errors = [] } = ExplainedRefusal.parse(JSON.parse(body));
    cause = [error, message, ...errors].filter(Boolean).join('. ') || body;
  } catch {
    // It is plain text.
  }
  for (const secret of [routingKey, new URL(url).pathname.slice(1)])
    if (secret) cause = cause.replaceAll(secret, '…');
  return shortLine(cause);
}

function waitOf(retryAfter: string): number | undefined {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return ms > 0 ? Math.min(ms, longestQuietMs) : undefined;
}
