import { chmodSync, existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** What Signalbox keeps in a data folder. */
const entries = ['database', 'database.new', 'lock', 'admin-token', 'daemon-token', 'url'];
const stickyBit = 0o1000;

/** Takes every permission from other users. */
export function makePrivate(path: string): void {
  const { mode } = statSync(path);
  if (mode & 0o077) chmodSync(path, mode & 0o700);
}

/**
 * Closes what Signalbox keeps in a data folder to other users. The folder itself is closed only if it is ours
 * alone, since it may be a home folder or `/tmp`.
 */
export function protectDataDir(dataDir: string): void {
  const user = process.getuid?.();
  // Windows has neither owners nor modes of this kind.
  if (user === undefined) return;
  const folder = statSync(dataDir);
  const names = readdirSync(dataDir);
  const ours = names.filter((name) => entries.includes(name));

  for (const name of ours) {
    const path = join(dataDir, name);
    // In a folder that others can write to, one of them could have put there a token that they know.
    if (![user, folder.uid].includes(lstatSync(path).uid))
      throw new Error(`${path} belongs to another user.`);
    if (name !== 'database' || existsSync(join(path, 'PG_VERSION'))) makePrivate(path);
  }

  const isHome = existsSync(homedir()) && realpathSync(dataDir) === realpathSync(homedir());
  const shared = ours.length < names.length || folder.mode & stickyBit || isHome;
  if (folder.uid === user && !shared) makePrivate(dataDir);
}
