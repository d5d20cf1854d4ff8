import { clip } from './text';

const incidentals = [
  /\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:z|[+-]\d\d:?\d\d)?)?/g,
  /\b\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\b/g,
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g,
  // Prefixed ids such as req_8Xk2, and long words with a digit in them.
  /\b[a-z]{1,10}[_-](?=[a-z_]*\d)\w+/g,
  /\b(?=[a-z_]*\d)\w{6,}/g,
  /\b\d+(?:\.\d+)? ?(?:ms|s|sec|seconds?|m|min|minutes?)\b/g,
  /(?<=\b(?:id|pid|task|job|request|attempt|run|port)[ :=#]{1,2})\d+|(?<=#)\d+|\b\d{4,}\b/g,
];

/**
 * An error with its ids and times taken out, so that two reports of one fault compare equal.
 * Short numbers stay: a 401 and a 429 are different faults.
 */
export function errorSignature(error: string): string {
  const text = incidentals.reduce((text, pattern) => text.replace(pattern, '#'), clip(error).toLowerCase());
  return text.replace(/\s+/g, ' ').trim();
}
