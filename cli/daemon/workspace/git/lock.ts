import { pause } from '../../../../sdk/pause';

const retryMs = 100;

/**
 * Takes a lock that the kernel frees when its process dies, and answers with the function that frees it sooner. It
 * answers with nothing if the lock is still held after `waitMs`. Node has no flock, so this borrows SQLite's.
 */
export async function lock(
  path: string,
  waitMs: number,
  signal?: AbortSignal,
): Promise<(() => void) | undefined> {
  const { default: Sqlite } = await import('libsql');
  const file = new Sqlite(path);
  for (const deadline = performance.now() + waitMs; ; await pause(retryMs, signal)) {
    try {
      file.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
      return () => void file.close();
    } catch (error) {
      const isHeld = (error as { code?: string }).code === 'SQLITE_BUSY';
      if (isHeld && performance.now() < deadline && !signal?.aborted) continue;
      file.close();
      if (isHeld) return undefined;
      throw error;
    }
  }
}
