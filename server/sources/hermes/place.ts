import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

const boardFile = 'kanban.db';

/** Where a board stands. A file on its own has none of these. */
export interface Place {
  root?: string;
  /** The name of a board other than the default one. */
  slug?: string;
  profiles?: string[];
  /** The folder of its workers' logs. */
  logs?: string;
}

function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The names in a folder, if there is one that we may list. */
function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder).sort();
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string) => statOf(path)?.isDirectory() ?? false;

export const slugOf = (path: string) => /(?:^|\/)boards\/(\w[^/]*)\/kanban\.db$/.exec(path)?.[1];

export function placeOf(path: string): Place {
  if (basename(path) !== boardFile) return {};
  const [folder, slug] = [dirname(resolve(path)), slugOf(resolve(path))];
  const root = slug ? resolve(folder, '../../..') : folder;
  const home = join(root, 'profiles');
  return {
    root,
    slug,
    profiles: namesIn(home)?.filter((name) => isFolder(join(home, name))),
    logs: slug ? join(folder, 'logs') : join(root, 'kanban', 'logs'),
  };
}

/** The boards of a Hermes root, the default one first. A profile's home stands for the root that it is in. */
export function boardsIn(folder: string): string[] {
  const boards = join(folder, 'kanban', 'boards');
  const named = namesIn(boards) ?? [];
  const found = [folder, ...named.map((slug) => join(boards, slug))]
    .map((home) => join(home, boardFile))
    .filter((path) => statOf(path)?.isFile());
  const isProfile = basename(dirname(folder)) === 'profiles';
  return found.length === 0 && isProfile ? boardsIn(resolve(folder, '../..')) : found;
}

/** Every Hermes board is called kanban.db, so its folder is part of its name. */
export function nameOf(path: string): string {
  if (basename(path) !== boardFile) return basename(path);
  const parts = resolve(path).split(sep);
  return parts.slice(parts.at(-3) === 'boards' ? -3 : -2).join('/');
}
