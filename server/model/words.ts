import { faultLine } from './fault-line';
import { clip, plural } from './text';

const oneLine = (text: string) => text.replace(/[\p{Cc}\s]+/gu, ' ').trim();

export const quoted = (text: string) => `"${clip(oneLine(text), 80)}"`;

/** An agent's text on one short line, for quoting at the end of a sentence. */
export const shortLine = (text: string | null) => clip(oneLine(text ?? ''), 200);

/** An error as a headline: the line by which `errorSignature` groups it. */
export const faultOf = (error: string | null) => shortLine(faultLine(error ?? ''));

export const times = (count: number) =>
  count === 1 ? 'once' : count === 2 ? 'twice' : plural(count, 'time');
