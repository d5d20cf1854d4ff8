import { Refusal } from './errors';
import { survivesParsing } from './json-number';
import { limits } from './limits';
import { plural } from './text';

/** How many objects and lists a body of this length may hold. Real data has fewer, however dense it is. */
export const containersAllowed = (length: number) =>
  limits.freeContainers + Math.floor(length / limits.bytesPerContainer);

export const tooDense = (allowed: number) =>
  new Refusal(
    'too_large',
    `It holds over ${allowed.toLocaleString('en')} objects and lists, which is too many for its size.`,
  );

export interface ChangedNumber {
  start: number;
  end: number;
  /** The keys and indexes that lead to it. Call it at once: the scan moves on. */
  path: () => (string | number)[];
}

/** With no exponent, a number of up to this many characters always fits in a double. */
const safeLength = 15;
const jsonNumber = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const isDigit = (char: string) => char >= '0' && char <= '9';

/**
 * Finds what `JSON.parse` must not be given, without building any value. It refuses a text that would take far
 * more memory than its length, and reports each number that would change. Node 20's `JSON.parse` cannot tell of
 * those, since it does not show a number's digits. Syntax is not checked here.
 */
export function scanJson(text: string, onChanged?: (number: ChangedNumber) => void): void {
  const allowed = containersAllowed(text.length);
  /** For each open list or object, the index of its current item, and where in the text an object's key begins. */
  const open: { index: number; keyStart?: number }[] = [];
  const path = () =>
    open.map(({ index, keyStart }) => (keyStart === undefined ? index : keyAt(text, keyStart)));
  let [containers, commas, lastString] = [0, 0, 0];

  for (let at = 0; at < text.length; at += 1) {
    const char = text.charAt(at);
    if (char === '"') {
      lastString = at;
      at = closingQuote(text, at);
    } else if (char === '{' || char === '[') {
      if ((containers += 1) > allowed) throw tooDense(allowed);
      open.push({ index: 0, keyStart: undefined });
    } else if (char === '}' || char === ']') {
      open.pop();
    } else if (char === ':') {
      const inner = open[open.length - 1];
      if (!inner) continue;
      inner.keyStart = lastString;
      if (inner.index >= limits.objectFields)
        throw new Refusal('too_large', `It holds an object of over ${plural(limits.objectFields, 'field')}.`);
    } else if (char === ',') {
      if ((commas += 1) > limits.jsonValues)
        throw new Refusal('too_large', `It holds over ${plural(limits.jsonValues, 'value')}.`);
      const inner = open[open.length - 1];
      if (inner) inner.index += 1;
    } else if (onChanged && (char === '-' || isDigit(char))) {
      const [start, end] = [at, numberEnd(text, at)];
      at = end - 1;
      if (wouldChange(text.slice(start, end))) onChanged({ start, end, path });
    }
  }
}

function wouldChange(literal: string): boolean {
  if (literal.length <= safeLength && !literal.includes('e') && !literal.includes('E')) return false;
  return String(Number(literal)) !== literal && jsonNumber.test(literal) && !survivesParsing(literal);
}

function numberEnd(text: string, start: number): number {
  let end = start + 1;
  while (end < text.length && (isDigit(text.charAt(end)) || '.eE+-'.includes(text.charAt(end)))) end += 1;
  return end;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes += 1;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

const keyAt = (text: string, opening: number) => text.slice(opening + 1, closingQuote(text, opening));
