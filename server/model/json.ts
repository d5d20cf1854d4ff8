import { toDotPath } from 'zod/v4/core';
import { invalid } from './errors';
import { limits } from './limits';
import { scanJson } from './scan-json';
import { clip } from './text';

const shownDigits = 40;

export const numberFault = (literal: string) =>
  `The number ${clip(literal, shownDigits)} cannot be kept exactly. Send it as a string`;

/** Refuses JSON that is too costly to parse, or that has a number which parsing would change. */
export function checkJson(text: string, field?: string): void {
  scanJson(text, ({ start, end, path }) => {
    const steps = [...(field ? [field] : []), ...path().slice(0, limits.jsonDepth)];
    throw invalid(clip(toDotPath(steps), limits.titleLength) || 'body', numberFault(text.slice(start, end)));
  });
}

/** For input whose sender can be told to mend it. Throws a `Refusal`, or the `SyntaxError` of `JSON.parse`. */
export function parseExact(text: string, field?: string): unknown {
  checkJson(text, field);
  return JSON.parse(text);
}

/** For the records of other programs, which nobody can mend: a number that would change becomes its digits. */
export function parseKeepingDigits(text: string): unknown {
  let [quoted, copied] = ['', 0];
  scanJson(text, ({ start, end }) => {
    quoted += `${text.slice(copied, start)}"${text.slice(start, end)}"`;
    copied = end;
  });
  if (copied === 0) return JSON.parse(text);
  try {
    return JSON.parse(quoted + text.slice(copied));
  } catch {
    // The text is not valid JSON. Parsing the original throws an error whose position is not shifted by the added
    // quotes.
    return JSON.parse(text);
  }
}
