import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { invalid, Refusal } from '../../model/errors';
import { isFolder, statOf } from '../location';
import { keepRefusal } from '../source-file';
import { boardsIn, nameOf } from './layout';
import { openBoard } from './read-board';
import { withSqlite } from './sqlite';

/** The boards of a root, or one board's file. A board that cannot be read is skipped, with the reason. */
export async function findBoards(given: string | undefined, defaultRoot: string, known: string[] = []) {
  const found = [];
  const skipped = [];
  const { root, boards } = boardsAt(given, defaultRoot);
  for (const path of boards) {
    // Links in the path are resolved, so that one board is one source however its folder is spelt.
    const location = statOf(path) ? join(realpathSync(dirname(path)), basename(path)) : path;
    if (known.includes(location)) continue;
    const opened = await withSqlite(path, openBoard).catch(keepRefusal);
    if (opened instanceof Refusal) skipped.push({ path, reason: opened.message });
    else found.push({ location, name: nameOf(location) ?? basename(location) });
  }
  return { found, skipped, parent: root };
}

function boardsAt(given: string | undefined, defaultRoot: string): { root?: string; boards: string[] } {
  const path = (given ?? resolve(defaultRoot)).replace(/^~(?=\/|$)/, homedir());
  if (!isAbsolute(path)) throw invalid('path', "Give the whole path, as it is on the server's machine.");
  if (given && !isFolder(path)) return { boards: [path] };
  const boards = boardsIn(resolve(path));
  if (boards.length > 0) return { root: realpathSync(path), boards };
  throw invalid('path', `There is no Hermes board in ${path}. Name a Hermes root, or a board's file.`);
}
