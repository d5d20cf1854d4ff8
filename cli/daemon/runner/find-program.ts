import { isAbsolute, resolve } from 'node:path';
import which from 'which';
import { CommandError } from '../../command-error';
import type { Folder } from '../workspace/folder';

const isExecutable = (path: string) => which.sync(path, { nothrow: true }) !== null;

/**
 * The program to run. A mistake here would fail every task in the queue, so it is caught before any is claimed.
 * A relative path is looked for where it was typed, and then in the command's own folder.
 */
export function findProgram(program: string, folder: Folder): string {
  const places = program.includes('/') ? [resolve(program), resolve(folder.pattern, program)] : [program];
  const found = places.find(isExecutable);
  if (found) return found;
  if (folder.isPerTask && program.includes('/') && !isAbsolute(program)) return program;
  const hint = /\s/.test(program) ? ` No shell is used: leave out the quotes, or run sh -c '…'.` : '';
  throw new CommandError(`Cannot run "${program}": there is no such executable file.${hint}`);
}
