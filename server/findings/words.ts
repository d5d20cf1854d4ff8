import { clip, duration, plural } from '../model/text';
import type { Some } from './rule';
import type { Snapshot } from './snapshot';

const oneLine = (text: string) => text.replace(/[\p{Cc}\s]+/gu, ' ').trim();

export const quoted = (text: string) => `"${clip(oneLine(text), 80)}"`;

/** An agent's words, short enough to end a sentence. */
export const gist = (text: string | null) => clip(oneLine(text ?? ''), 200);

const namesFault = /^\S*(?:error|exception|fatal|panic)\w*(?: \[\w+\])?:/i;
/** The pattern's cost grows with the square of a word's length, so it sees only the start of a line. */
const longestFaultName = 300;

/** The line of an error that names the fault. A traceback ends with it, and most others begin with it. */
export function faultOf(error: string | null): string {
  const lines = (error ?? '').split('\n').filter((line) => line.trim() !== '');
  const named = lines.findLast((line) => namesFault.test(line.slice(0, longestFaultName)));
  return gist(named ?? error);
}

/** One task by its title, and several by their number. */
export const named = (tasks: Some<{ title: string }>) =>
  tasks.length === 1 ? quoted(tasks[0].title) : plural(tasks.length, 'task');

/** The form of a verb or pronoun that agrees with these. */
export const agree = (items: unknown[], one: string, many: string) => (items.length === 1 ? one : many);

const conjunction = new Intl.ListFormat('en-GB');

/** "a, b, c and 4 more" */
export function listed(names: string[], shown = 3): string {
  const unique = [...new Set(names)];
  if (unique.length <= shown + 1) return conjunction.format(unique);
  return conjunction.format([
    ...unique.slice(0, shown),
    `${(unique.length - shown).toLocaleString('en')} more`,
  ]);
}

export const age = ({ ageMs }: Snapshot, time: Date) => duration(Math.max(1000, ageMs(time)));
export const ago = (snapshot: Snapshot, time: Date) =>
  snapshot.ageMs(time) < 1000 ? 'just now' : `${age(snapshot, time)} ago`;

export const times = (count: number) =>
  count === 1 ? 'once' : count === 2 ? 'twice' : plural(count, 'time');
