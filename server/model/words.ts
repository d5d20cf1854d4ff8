import { faultLine } from './fault-line';
import { clip, plural } from './text';

const oneLine = (text: string) => text.replace(/[\p{Cc}\s]+/gu, ' ').trim();

export const quoted = (text: string) => `"${clip(oneLine(text), 80)}"`;

/** An agent's text on one short line, for quoting at the end of a sentence. */
export const shortLine = (text: string | null) => clip(oneLine(text ?? ''), 200);

/** An error as a headline: the line by which `errorSignature` groups it. */
export const faultOf = (error: string | null) => shortLine(faultLine(error ?? ''));

/** An error where there is room for one line. The first of a long report is usually a tool's banner. */
export function gistOf(error: string): string {
  if (!error.trim().includes('\n')) return oneLine(error);
  return `${/\n\(The check `[^]*\.\)$/.test(error) ? 'The check failed: ' : ''}${faultOf(error)}`;
}

export const times = (count: number) =>
  count === 1 ? 'once' : count === 2 ? 'twice' : plural(count, 'time');
