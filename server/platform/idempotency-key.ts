import { Refusal } from '../model/errors';

const maxKeyLength = 255;

/** The standard wants the value in quotes, and most clients send it bare. */
export function readIdempotencyKey(header: string | string[] | undefined): string | undefined {
  if (typeof header !== 'string') return undefined;
  const key = header.replace(/^"(.*)"$/, '$1');
  if (key === '' || key.length > maxKeyLength) {
    throw new Refusal('malformed', `An Idempotency-Key has 1 to ${maxKeyLength} characters.`);
  }
  return key;
}
