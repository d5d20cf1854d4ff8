import { parseExact } from './json';

/** Words in brackets that open a sentence, as in "[urgent] restart now", or that stand alone. */
const opensWithLabel = /^[[{](?:[^"[\]{}]*[\]}]\s*[^\s,\]}]|[\p{L} -]+[\]}]$)/u;

/**
 * Reads a payload that a person typed. Text that starts like JSON must parse as JSON, so that a typo is not sent on as
 * a plain message.
 */
export function readPayload(typed: string): unknown {
  const text = typed.trim();
  if (!/^[[{]/.test(text)) return text ? { message: text } : undefined;
  try {
    JSON.parse(text);
  } catch (cause) {
    if (opensWithLabel.test(text)) return { message: text };
    throw new Error(`The payload is not valid JSON: ${(cause as Error).message}`, { cause });
  }
  return parseExact(text, 'payload');
}
