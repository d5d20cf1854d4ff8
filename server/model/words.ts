import { clip, plural } from './text';

const oneLine = (text: string) => text.replace(/[\p{Cc}\s]+/gu, ' ').trim();

export const quoted = (text: string) => `"${clip(oneLine(text), 80)}"`;

/** An agent's text on one short line, for quoting at the end of a sentence. */
export const shortLine = (text: string | null) => clip(oneLine(text ?? ''), 200);

const namesFault = /^\S*(?:error|exception|fatal|panic)\w*(?: \[\w+\])?:/i;
/** The pattern's cost grows with the square of a word's length, so it sees only the start of a line. */
const longestFaultName = 300;

/** The line of an error that names the fault. A traceback ends with it, and most others begin with it. */
export function faultOf(error: string | null): string {
  const lines = (error ?? '').split('\n').filter((line) => line.trim() !== '');
  const named = lines.findLast((line) => namesFault.test(line.slice(0, longestFaultName)));
  return shortLine(named ?? error);
}

export const times = (count: number) =>
  count === 1 ? 'once' : count === 2 ? 'twice' : plural(count, 'time');
