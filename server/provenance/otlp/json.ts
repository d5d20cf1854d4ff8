import { Refusal } from '../../model/errors';
import { parseKeepingDigits } from '../../model/json';

/** Parses OTLP's JSON, keeping every digit of the 64-bit values that were written as numbers. */
export function parseJson(text: string, what: () => string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Refusal(
      'malformed',
      `${what()} is cut off or is not JSON: ${error.message.replace(/\s+/g, ' ')}.`,
    );
  }
}
