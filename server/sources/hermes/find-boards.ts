import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { invalid, Refusal } from '../../model/errors';
import { isFolder } from '../location';
import { keepRefusal } from '../source-file';
import { boardsIn, nameOf } from './layout';
import { openBoard } from './read-board';
import { withSqlite } from './sqlite';

/** The boards of a root, or one board's file. A board that cannot be read is skipped, with the reason. */
export async function findBoards(given: string | undefined, defaultRoot: string) {
  const found = [];
  const skipped = [];
  for (const path of boardsAt(given, defaultRoot)) {
    const opened = await withSqlite(path, openBoard).catch(keepRefusal);
    if (opened instanceof Refusal) {
      skipped.push({ path, reason: opened.message });
      continue;
    }
    // Links in the path are resolved, so that one board is one source however its folder is spelt.
    const location = join(realpathSync(dirname(path)), basename(path));
    found.push({ location, name: nameOf(location) ?? basename(location) });
  }
  return { found, skipped };
}

function boardsAt(given: string | undefined, defaultRoot: string): string[] {
  const path = (given ?? resolve(defaultRoot)).replace(/^~(?=\/|$)/, homedir());
  if (!isAbsolute(path)) throw invalid('path', "Give the whole path, as it is on the server's machine.");
  if (given && !isFolder(path)) return [path];
  const boards = boardsIn(resolve(path));
  if (boards.length > 0) return boards;
  throw invalid('path', `There is no Hermes board in ${path}. Name a Hermes root, or a board's file.`);
}
