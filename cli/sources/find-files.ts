import { readdirSync, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';

const importable = /\.(db|sqlite3?|json|jsonl|ndjson|gz)$/i;

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** The files in a folder that are worth sending, at any depth, and a file itself whatever it is called. */
export function findFiles(path: string): string[] {
  if (!isFolder(path)) return [path];
  // Beside its boards, a Hermes root holds credentials and conversations, which must stay where they are.
  const boards = join(path, 'kanban', 'boards');
  if (isFile(join(path, 'kanban.db')) || isFolder(boards)) {
    const named = isFolder(boards) ? readdirSync(boards).sort() : [];
    return [path, ...named.map((slug) => join(boards, slug))]
      .map((dir) => join(dir, 'kanban.db'))
      .filter(isFile);
  }
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .filter((entry) => entry.isDirectory() || importable.test(entry.name))
    .map(({ name }) => join(path, name))
    .sort()
    .flatMap(findFiles);
}

/** Every Hermes board is called kanban.db, so its folder is part of its name. */
export function nameOf(path: string): string {
  if (basename(path) !== 'kanban.db') return basename(path);
  const parts = resolve(path).split(sep);
  return parts.slice(parts.at(-3) === 'boards' ? -3 : -2).join('/');
}
