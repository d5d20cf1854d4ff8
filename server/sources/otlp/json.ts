import { Refusal } from '../../model/errors';

/** A key ends in an unescaped quote and a colon, so this cannot match inside a string. */
const longNumber = /((?:UnixNano|intValue)"\s*:\s*)(-?\d{16,})(?![\d.eE])/g;

/** Parses OTLP's JSON, keeping every digit of the 64-bit values that were written as numbers. */
export function parseJson(text: string, what: string): unknown {
  try {
    // First as it stands, so that an error gives its true position.
    const json: unknown = JSON.parse(text);
    const quoted = text.replace(longNumber, '$1"$2"');
    return quoted.length === text.length ? json : JSON.parse(quoted);
  } catch (error) {
    throw new Refusal('malformed', `${what} is cut off or is not JSON: ${(error as Error).message}`);
  }
}
