import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { shellWords } from '../../model/shell';
import { isNamedAsBoard } from './layout';
import type { Surroundings } from './surroundings';

/** The words after `hermes kanban`. */
export type Step = string[];

/** Where a board is. Only a live one has a path. */
export type Place = Pick<Surroundings, 'slug' | 'root' | 'home'> & { path?: string | null };

/** The board is always named, or a worker would be sent to whichever board is current. */
export const kanbanArguments = ({ slug = 'default' }: Place) => ['kanban', '--board', slug];

/**
 * What points the command at the board's root. HERMES_KANBAN_DB hides the other boards from the host's cap,
 * so it is only for a file that is in no root.
 */
export function variablesFor({ root, home, path }: Place): Record<string, string> {
  if (root) return { ...(home && { HERMES_HOME: home }), HERMES_KANBAN_HOME: root };
  if (!path) return {};
  return isNamedAsBoard(path) ? { HERMES_KANBAN_HOME: dirname(path) } : { HERMES_KANBAN_DB: path };
}

/** `hermes` with these words, as it is typed into a shell. The usual root needs no variables. */
export function hermesCommand(place: Place, words: string[], program = 'hermes'): string {
  const variables = Object.entries(variablesFor(place));
  const usual = variables.every(([, value]) => value === join(homedir(), '.hermes'));
  const prefix = usual ? [] : variables.map(([name, value]) => `${name}=${shellWords([value])}`);
  return [...prefix, shellWords([program, ...words])].join(' ');
}

export const commandLine = (place: Place, steps: Step[], program?: string) =>
  steps.map((step) => hermesCommand(place, [...kanbanArguments(place), ...step], program)).join(' && ');
