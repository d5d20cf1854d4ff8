import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { protectDataDir } from './private-files';
import { StartupError } from './startup-error';

/** The small files through which the command line finds the local server. */
type Note = 'admin-token' | 'daemon-token' | 'url';

export function createDataDir(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    protectDataDir(dataDir);
  } catch (error) {
    throw new StartupError(`Cannot use ${dataDir} as the data folder: ${(error as Error).message}`);
  }
}

export function readNote(dataDir: string, note: Note): string | undefined {
  try {
    return readFileSync(join(dataDir, note), 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}

export function writeNote(dataDir: string, note: Note, text: string): void {
  const path = join(dataDir, note);
  const draft = `${path}.${process.pid}`;
  try {
    // Writing over a leftover file would keep that file's owner and mode.
    rmSync(draft, { force: true });
    writeFileSync(draft, `${text}\n`, { flag: 'wx', mode: 0o600, flush: true });
    renameSync(draft, path);
  } catch (error) {
    throw new StartupError(`Cannot write to the data folder ${dataDir}: ${(error as Error).message}`);
  }
}
