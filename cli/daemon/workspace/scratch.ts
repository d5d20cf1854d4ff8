import { lstatSync, mkdirSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { CommandError } from '../../command-error';

/**
 * A folder for one attempt's files, which hold its token. All of a user's are side by side in one parent, so that
 * confinement can hide the others from a command, whichever daemon they belong to.
 */
export function createScratch(): string {
  const uid = process.getuid?.() ?? userInfo().uid;
  const parent = resolve(tmpdir(), `signalbox-attempts-${uid}`);
  for (let triesLeft = 100; ; triesLeft--) {
    try {
      mkdirSync(parent, { recursive: true, mode: 0o700 });
      demandPrivate(parent, uid);
      const scratch = mkdtempSync(join(parent, 'attempt-'));
      // Only with this folder in it can the parent no longer be removed, and made again by somebody else.
      demandPrivate(parent, uid);
      return scratch;
    } catch (error) {
      // Another daemon removes the parent, if it is empty, when it starts and when it leaves.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || triesLeft === 0) throw error;
    }
  }
}

function demandPrivate(folder: string, uid: number): void {
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077)
    throw new CommandError(`${folder} is not this user's own private folder. Remove it, or set TMPDIR.`);
}

export const removeScratch = (path: string) => rmSync(path, { recursive: true, force: true, maxRetries: 2 });

export async function withScratch<Result>(use: (scratch: string) => Promise<Result>): Promise<Result> {
  const scratch = createScratch();
  try {
    return await use(scratch);
  } finally {
    removeScratch(scratch);
  }
}

/** For a daemon that is leaving. It stays while another daemon's attempts are in it. */
export function removeParentOf(scratch: string): void {
  try {
    rmdirSync(dirname(scratch));
  } catch {
    // It is in use, or gone already.
  }
}
