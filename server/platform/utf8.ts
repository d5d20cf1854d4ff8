import { Refusal } from '../model/errors';

const decoder = new TextDecoder('utf-8', { fatal: true });

/** Decodes UTF-8 and drops any byte order mark. `what` names the input in the refusal of any other encoding. */
export function decodeUtf8(bytes: Uint8Array, what: string): string {
  try {
    return decoder.decode(bytes);
  } catch {
    throw new Refusal('malformed', `${what} is not valid UTF-8.`);
  }
}
