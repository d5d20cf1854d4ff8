import { Refusal } from '../model/errors';

const decoder = new TextDecoder('utf-8', { fatal: true });

/** Bytes as text, less a byte order mark. `what` begins the sentence that refuses any other encoding. */
export function decodeUtf8(bytes: Uint8Array, what: string): string {
  try {
    return decoder.decode(bytes);
  } catch {
    throw new Refusal('malformed', `${what} is not valid UTF-8.`);
  }
}
