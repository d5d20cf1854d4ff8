import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { systemFilesIn } from '../../server/sources/local-files';
import { isFolder } from '../../server/sources/location';

const importable = /\.(db|sqlite3?|json|jsonl|ndjson|gz)$/i;

/**
 * The files to import from a folder, at any depth. A file that is named directly is taken whatever it is
 * called.
 */
export function findFiles(path: string): string[] {
  if (!isFolder(path)) return [path];
  // A system's own folder may also hold credentials, so only the files that its adapter names are sent.
  const named = systemFilesIn(path);
  if (named) return named;
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .filter((entry) => entry.isDirectory() || importable.test(entry.name))
    .map(({ name }) => join(path, name))
    .sort()
    .flatMap(findFiles);
}
