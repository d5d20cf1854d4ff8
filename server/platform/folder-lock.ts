import { join } from 'node:path';
import Sqlite from 'libsql';
import { makePrivate } from './private-files';
import { StartupError } from './startup-error';

/**
 * Two processes open one PGlite folder without complaint, and lose commits. Node has no flock, so this
 * borrows SQLite's: the kernel frees it the moment that its process dies, and unlike a lock file with a
 * timestamp it cannot go stale.
 */
export function lockFolder(dataDir: string): () => void {
  try {
    const path = join(dataDir, 'lock');
    const lock = new Sqlite(path);
    // Whoever can read the file can lock it, and so keep the server from starting.
    makePrivate(path);
    lock.exec('PRAGMA busy_timeout = 500; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => void lock.close();
  } catch (error) {
    throw new StartupError(
      (error as { code?: string }).code === 'SQLITE_BUSY'
        ? `The data folder ${dataDir} is locked by another Signalbox. Stop that one, or choose another --data-dir.`
        : `Cannot lock the data folder ${dataDir}: ${(error as Error).message}`,
    );
  }
}
