import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Environment } from '../../platform/settings';
import { isFolder, statOf } from '../location';

const boardFile = 'kanban.db';

/** What surrounds a board in a Hermes root. A board's file that lies outside any root has none of these. */
export interface Layout {
  root?: string;
  /** The folder of the config and the profiles. */
  home?: string;
  /** The name of a board other than the default one. */
  slug?: string;
  profiles?: string[];
  /** The folder of its workers' logs. */
  logs?: string;
}

/** The names in a folder, if there is one that we may list. */
function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder).sort();
  } catch {
    return undefined;
  }
}

export const slugOf = (path: string) => /(?:^|\/)boards\/(\w[^/]*)\/kanban\.db$/.exec(path)?.[1];

export const isNamedAsBoard = (path: string) => basename(path) === boardFile;

export function layoutOf(path: string, environment: Environment = {}): Layout {
  if (!isNamedAsBoard(path)) return {};
  const [folder, slug] = [dirname(resolve(path)), slugOf(resolve(path))];
  const root = slug ? resolve(folder, '../../..') : folder;
  const home = homeOf(root, environment);
  const profiles = home && join(home, 'profiles');
  return {
    root,
    home,
    slug,
    profiles: profiles ? namesIn(profiles)?.filter((name) => isFolder(join(profiles, name))) : undefined,
    logs: slug ? join(folder, 'logs') : join(root, 'kanban', 'logs'),
  };
}

/** HERMES_KANBAN_HOME moves the boards alone, and the config and the profiles stay in the home folder. */
function homeOf(root: string, { HERMES_KANBAN_HOME, HERMES_HOME }: Environment): string | undefined {
  const moved = HERMES_KANBAN_HOME !== undefined && statOf(HERMES_KANBAN_HOME)?.ino === statOf(root)?.ino;
  return [root, ...(moved ? [resolve(HERMES_HOME || join(homedir(), '.hermes'))] : [])].find(
    (folder) => isFolder(join(folder, 'profiles')) || statOf(join(folder, 'config.yaml')),
  );
}

/** The boards of a Hermes root, the default one first. Given a profile's home, those of the root around it. */
export function boardsIn(folder: string): string[] {
  const boards = join(folder, 'kanban', 'boards');
  const named = namesIn(boards) ?? [];
  const found = [folder, ...named.map((slug) => join(boards, slug))]
    .map((home) => join(home, boardFile))
    .filter((path) => statOf(path)?.isFile());
  const isProfile = basename(dirname(folder)) === 'profiles';
  return found.length === 0 && isProfile ? boardsIn(resolve(folder, '../..')) : found;
}

/** Beside its boards, a root holds credentials and conversations, so nothing else in it may be read. */
export function boardsOfRoot(folder: string): string[] | undefined {
  const boards = boardsIn(folder);
  return boards.length > 0 || isFolder(join(folder, 'kanban')) ? boards : undefined;
}

/** Every Hermes board is called kanban.db, so its folder is part of its name. */
export function nameOf(path: string): string | undefined {
  if (!isNamedAsBoard(path)) return undefined;
  const parts = resolve(path).split(sep);
  return parts.slice(parts.at(-3) === 'boards' ? -3 : -2).join('/');
}

/** A board is also known by its slug, and by the folder that holds it. */
export function aliasesOf({ name, path }: { name: string; path: string | null }): string[] {
  const folder = path !== null && isNamedAsBoard(path) ? dirname(path) : undefined;
  return [slugOf(name), folder].filter((alias) => alias !== undefined);
}
