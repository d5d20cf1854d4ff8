import { shellWords } from '../../model/shell';

/** The words after `hermes kanban`. */
export type Step = string[];

export const kanbanArguments = (slug?: string) => ['kanban', ...(slug ? ['--board', slug] : [])];

/** `hermes kanban` for one board, as it is typed into a shell. */
export function kanbanCommand({ slug, path }: { slug?: string; path?: string | null }, program = 'hermes') {
  const words = shellWords([program, ...kanbanArguments(slug)]);
  return path ? `HERMES_KANBAN_DB=${shellWords([path])} ${words}` : words;
}

export const commandLine = (kanban: string, steps: Step[]) =>
  steps.map((step) => `${kanban} ${shellWords(step)}`).join(' && ');
