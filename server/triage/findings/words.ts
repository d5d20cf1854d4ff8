import { isAlive, passesOnDrain } from '../../model/daemon';
import { duration, plural } from '../../model/text';
import { quoted } from '../../model/words';
import type { DaemonRow } from './open-work';
import type { Some } from './rule';
import type { Snapshot } from './snapshot';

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

/** Says which of these daemons would come back drained, if any would. */
export function inheritedDrains(daemons: DaemonRow[]): string | undefined {
  const names = daemons.filter((daemon) => !isAlive(daemon) && passesOnDrain(daemon)).map(({ name }) => name);
  if (names.length === 0) return undefined;
  return `${listed(names)} ${agree(names, 'was', 'were')} being drained, so a daemon of that name starts drained, and claims nothing until it is resumed.`;
}

export const age = ({ ageMs }: Snapshot, time: Date) => duration(Math.max(1000, ageMs(time)));
export const ago = (snapshot: Snapshot, time: Date) =>
  snapshot.ageMs(time) < 1000 ? 'just now' : `${age(snapshot, time)} ago`;
