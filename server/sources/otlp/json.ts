import { Refusal } from '../../model/errors';

/** A key ends in an unescaped quote and a colon, so this cannot match inside a string. */
const longNumber = /((?:UnixNano|intValue)"\s*:\s*)(-?[1-9]\d{15,})(?![\d.eE])/g;

/** Parses OTLP's JSON, keeping every digit of the 64-bit values that were written as numbers. */
export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text.replace(longNumber, '$1"$2"'));
  } catch {
    // The added quotes would shift the position that the error names.
    throw new Refusal('malformed', `${what} is cut off or is not JSON: ${syntaxErrorOf(text)}.`);
  }
}

export function syntaxErrorOf(text: string): string | null {
  try {
    JSON.parse(text);
    return null;
  } catch (error) {
    return (error as Error).message.replace(/\s+/g, ' ');
  }
}
