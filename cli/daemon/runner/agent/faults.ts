import { RequestError } from '@agentclientprotocol/sdk';
import { clip } from '../../../../server/model/text';

/** A prompt that did not end well, in the words of the agent or its provider. */
export interface Fault {
  cause: 'overflow' | 'rate_limit' | 'login' | 'other';
  words: string;
  retryAfterMs?: number;
}

const overflow =
  /prompt is too long|context.?(window|length|overflow)|ran out of room|token count .*exceeds|too many (input )?tokens|range of input length/i;
const rateLimit =
  /rate.?limit|too many requests|overloaded|resource.{0,10}exhausted|(?<!disk )quota|(usage|hit your\b.*) limit|exhausted your capacity|high demand|(status|code|error|^)\W{0,3}(429|529)\b/i;
const badLogin =
  /authentication|unauthori[sz]ed|not logged in|(invalid|incorrect) (x-)?api.?key|api key (is )?(missing|not valid)|(status|code|error|^)\W{0,3}401\b/i;

/** How some agents pass on a provider's error as if it were their own last message. */
export const isPrintedError = (message: string) =>
  /^\s*\[?API Error[:(]|^\s*(exceeded retry limit|unexpected status \d{3}|stream disconnected before completion|Prompt is too long\s*$)/.test(
    message,
  );

export const needsLogin = (error: RequestError) => faultOf(error).cause === 'login';

/** Agents put the provider's words in the message, or anywhere in `data`. */
export function wordsOfError({ message, data }: RequestError): string {
  const values: unknown[] = data && typeof data === 'object' ? Object.values(data) : [data];
  const more = values.filter(
    (value) => typeof value === 'string' && value.includes(' ') && !message.includes(value),
  );
  const words = [message, ...(more as string[])].join(': ').replace(/^Internal error: /, '');
  return words.trim() || 'it gave no reason';
}

export function faultOf(error: RequestError | string): Fault {
  const [words, code, data] =
    typeof error === 'string' ? [error.trim()] : [wordsOfError(error), error.code, error.data];
  const all = `${words} ${JSON.stringify(data ?? '')}`;
  if (code === 429 || code === 529) return { cause: 'rate_limit', words, retryAfterMs: retryAfterMs(all) };
  if (overflow.test(all)) return { cause: 'overflow', words };
  if (rateLimit.test(all)) return { cause: 'rate_limit', words, retryAfterMs: retryAfterMs(all) };
  return { cause: code === -32000 || code === 401 || badLogin.test(all) ? 'login' : 'other', words };
}

const unitsMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const longestWaitMs = 24 * 3_600_000;

function retryAfterMs(words: string): number | undefined {
  const [, count, unit = 's'] =
    /(?:retry|try again|resets?)(?: in|.after)\W{0,3}(\d+(?:\.\d+)?) ?(ms|s|m|h)?/i.exec(words) ?? [];
  const ms = Number(count) * (unitsMs[unit.toLowerCase()] ?? 1000);
  return ms > 0 ? Math.min(Math.ceil(ms), longestWaitMs) : undefined;
}

/** One line, with the cause first, since failures are grouped by it. */
export function describeFault({ cause, words }: Fault, agent: { title: string; howToLogIn: string }): string {
  const said = clip(words.replace(/\s+/g, ' ').replace(/\.$/, ''), 1000);
  if (cause === 'overflow')
    return `Context overflow: the conversation no longer fits the model (${said}). The next attempt begins a new one. If that overflows too, split the task.`;
  if (cause === 'login') return `${agent.title} has no login that works (${said}). ${agent.howToLogIn}`;
  return `${agent.title} ended with an error: ${said}`;
}
