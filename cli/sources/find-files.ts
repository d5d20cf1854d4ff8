import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { boardsIn, isFolder } from '../../server/sources/hermes/place';

const importable = /\.(db|sqlite3?|json|jsonl|ndjson|gz)$/i;

/** The files in a folder that are worth sending, at any depth, and a file itself whatever it is called. */
export function findFiles(path: string): string[] {
  if (!isFolder(path)) return [path];
  // Beside its boards, a Hermes root holds credentials and conversations, which must stay where they are.
  const boards = boardsIn(path);
  if (boards.length > 0 || isFolder(join(path, 'kanban'))) return boards;
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .filter((entry) => entry.isDirectory() || importable.test(entry.name))
    .map(({ name }) => join(path, name))
    .sort()
    .flatMap(findFiles);
}
