import { faultLine } from './fault-line';
import { clip } from './text';

/** A line is compared by its two ends, which bounds the patterns' cost. */
const comparedLength = 600;

const timesAndIds = [
  /\d{4}[-/]\d\d[-/]\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:z|[+-]\d\d:?\d\d)?)?/g,
  /\b(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d+\b/g,
  /\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\b/g,
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g,
  /\b(?:req|request|msg|tsk|att|dmn|sig|chatcmpl|toolu|call)[_-]\w{8,}/g,
];

const particulars = [
  /\b\d{1,3}(?:\.\d{1,3}){3}\b/g,
  /(?<=\b(?:task|job|process|processing|item|for) )(["'])[^"']* [^"']*\1/g,
  /(?<=#)(?::\d+)+|(?<=#)\(\d+,\d+\)|(?<=\w ?\[)\d+(?=\])/g,
  // Prefixed ids such as req_8Xk2, and long words with a digit in them.
  /\b[a-z]{1,10}[_-](?=[a-z_]*\d)\w+(?:-\w{5}\b)?/g,
  /\b(?=[a-z_]*\d)\w{6,}/g,
  /\b\d[\d,]*(?:\.\d+)? ?(?:(?:ms|s|secs?|m|mins?|h|[kmgt]i?b|(?:millisecond|second|minute|byte|token|attempt|time|row|file|item)s?|retries|tries)\b|%)/g,
  /(?<=\b(?:id|pid|task|job|request|attempt|run|port|line|column|col|char|position|offset|row|record|item|index|length|page|chunk|shard|batch|step|worker|thread|issue|order|user|ticket|gpu|node|used|requested|remaining)[ :=#[]{1,2})\d+(?:\/\d+)?/g,
  // A short port after a host names a service, so it stays.
  /(?<=#)\d+|(?<![#a-z]:)\b\d{4,}\b|\b\d{5,}\b/g,
];

const url = /\b([a-z][a-z\d+]*:\/\/[^\s/'"]*)[^\s'"]*/g;
const path = /(?<=^|[\s'"`(=[])(?:[a-z]:\\|[\w.~@-]*\/(?!\/))[^\s'"`:,()[\]]+/g;
const fileName =
  /(?<=^|[\s'"`(=[])[\w-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|c|cpp|sh|json|ya?ml|csv|txt|md|log|pdf|html)\b/g;
const namesAbsence = /no such|not found|enoent|cannot find|does not exist/;

/** Where a fault happened says little, but which kind of file or which program is missing says much. */
function withoutPaths(line: string): string {
  const kept = (name: string) =>
    namesAbsence.test(line) ? `#${/\.[a-z]+$|[^/\\.]*$/.exec(name)?.[0].replace(/\d+/g, '#') ?? ''}` : '#';
  return line.replace(url, '$1').replace(path, kept).replace(fileName, kept);
}

const blank = (text: string, patterns: RegExp[]) =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, '#'), text);

const tidy = (text: string) => text.replace(/\s+/g, ' ').trim();

/** A text without its times and ids, but with its figures: "row 1000" and "row 2000" still differ. */
export const withoutTimesAndIds = (text: string) =>
  tidy(blank(clip(text, comparedLength).toLowerCase(), timesAndIds));

/**
 * An error's fault line with its ids, times, paths and positions taken out, so that two reports of one fault compare
 * equal. Other short numbers stay: a 401 and a 429 are different faults.
 */
export const errorSignature = (error: string) =>
  tidy(blank(withoutPaths(withoutTimesAndIds(faultLine(error))), particulars));
