// What makes two tool calls the same. Every quantifier is bounded or cannot backtrack, since agents write the input.
import { limits } from './limits';
import { clip } from './text';

const number = String.raw`\d{1,15}(?:[.,]\d{1,15})?`;
const unit = String.raw`(?:[nuµμm]?s|[mh]|(?:milli|micro|nano)?sec(?:ond)?s?|msecs?|min(?:ute)?s?|h(?:ou)?rs?)`;
const month = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const is = String.raw`\\?["']?[ \t]{0,3}[:=#]?[ \t]{0,8}\\?["']?`;

const idsAndTimes = new RegExp(
  [
    String.raw`\b\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_-]\d\d(?:[:_-]\d\d(?:[._,]\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?`,
    String.raw`\b(?:\d\d? ${month} \d{4}|${month} {1,2}\d\d?)\b`,
    // Not after a file's name, where two numbers are a line and a column.
    String.raw`(?<![\w:.])\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,9})?(?![\d:])`,
    String.raw`\b(?:${number} ?${unit} ?){0,3}${number} ?${unit}\b`,
    // Seconds or milliseconds since 1970.
    String.raw`\b1[6-9]\d{8}(?:\d{3}|\.\d{1,9})?\b`,
    String.raw`(?<=(?:[Dd]uration|[Ee]lapsed|[Ll]atency|[Tt]ime|[Tt]imestamp|[Tt]ook|[_a-z]Ms|[_"\s]ms|[_"\s][Ss]econds|_at|[a-z]At)${is})${number}`,
    String.raw`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`,
    String.raw`\b0x[0-9a-fA-F]{6,16}\b`,
    String.raw`(?<![0-9A-Za-z])(?=[0-9a-f]{0,127}\d)(?=[0-9a-f]{0,127}[a-f])[0-9a-f]{7,128}(?![0-9A-Za-z])`,
    // A random token: long, and with digits in the midst of its letters.
    String.raw`(?<![0-9A-Za-z])(?=[0-9A-Za-z]{0,63}\d[A-Za-z])[0-9A-Za-z]{16,64}(?![0-9A-Za-z])`,
    String.raw`/tmp/[\w.-]{1,64}`,
  ].join('|'),
  'g',
);

/** A value that its label calls an id, whatever it looks like. */
const labelledIds = new RegExp(
  String.raw`((?:\b(?:id|ID|pid|PID|seed)|[a-z][_-]id|[a-z]I[dD]|\bnode:)${is}|\b(?:req|request|call|trace)[_-])(?:(?=[\w-]{0,63}\d)[\w-]{1,64}|[a-f]{6,64}\b)`,
  'g',
);

/** Arguments that a caller makes anew for each call, and that say nothing of what it wants. */
const incidental =
  /^(?:(?:request|req|call|tool_?call|trace|span|correlation)[_-]?id|idempotency[_-]?key|nonce|timestamp|ts)$/i;

/** JSON that came as text is read as JSON, so that its spacing and the order of its keys do not matter. */
function parsed(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function flatten(value: unknown, keep: (key: string) => boolean, depth = 0): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (depth > limits.jsonDepth) return '…';
  const fields = Object.entries(value).filter(([key]) => keep(key));
  if (!Array.isArray(value)) fields.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${fields.map(([key, item]) => `"${key}": ${flatten(item, keep, depth + 1)}`).join('\n')}}`;
}

/**
 * An id or a date among the arguments mostly says what is worked on: deleting a hundred records by id is no loop,
 * although each answers "ok". So those stay. A model words the description of a command anew each time.
 */
export function essenceOfInput(given: unknown): string {
  const input = parsed(given);
  const isCommand = typeof input === 'object' && input !== null && 'command' in input;
  return flatten(input, (key) => !incidental.test(key) && !(isCommand && key === 'description'));
}

/** Without its ids and times. Any other number stays, since a counter or a percentage that moves is change. */
export const essenceOfResult = (result: unknown) =>
  flatten(parsed(result), () => true)
    .replace(idsAndTimes, '…')
    .replace(labelledIds, '$1…');

const quoteLength = 300;

/** "Bash npm test", where one argument says it all, and else the tool with the JSON of its arguments. */
export function quoteCall(name: string, given: unknown): string {
  const input = parsed(given);
  const fields = typeof input === 'object' && input !== null ? (input as Record<string, unknown>) : undefined;
  const [only, second] = Object.values(fields ?? {});
  const main = fields ? (fields.command ?? (second === undefined ? only : undefined)) : input;
  return clip(
    `${name} ${typeof main === 'string' ? main : (JSON.stringify(input) ?? '')}`.trim(),
    quoteLength,
  );
}

export const quoteResult = (result: unknown) =>
  clip(typeof result === 'string' ? result.trim() : (JSON.stringify(result) ?? ''), quoteLength);
