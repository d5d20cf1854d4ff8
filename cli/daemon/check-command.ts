import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { CommandError } from '../command-error';

/**
 * The program to run. A mistake here would fail every task in the queue, so it is caught before any is claimed.
 * A relative path is looked for where it was typed, and then in the command's own folder.
 */
export function checkCommand(program: string, cwd = '.'): string {
  const perTask = cwd.includes('{taskId}');
  if (!perTask && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new CommandError(`--cwd ${cwd} is not a folder.`);

  if (!program.includes('/')) {
    const folders = (process.env.PATH ?? '').split(delimiter);
    if (folders.some((folder) => isExecutable(resolve(folder, program)))) return program;
  } else {
    const found = [resolve(program), resolve(cwd, program)].find(isExecutable);
    if (found) return found;
    if (perTask && !isAbsolute(program)) return program;
  }
  const hint = /\s/.test(program) ? ` No shell is used: leave out the quotes, or run sh -c '…'.` : '';
  throw new CommandError(`Cannot run "${program}": there is no such executable file.${hint}`);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
