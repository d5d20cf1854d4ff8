import { accessSync, constants, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { defaultDataDir, localDataDir } from '../../../sdk/connection';
import type { Exposure } from '../../../server/model/access';
import { CommandError } from '../../command-error';
import type { Folder } from '../workspace/folder';
import { tryNamespaces } from './namespaces';

/** Turns a command into one that runs confined. */
export type Confinement = (command: string[], scratch: string) => string[];

/**
 * How this daemon's commands are kept from its secrets and the server's. Where that cannot be done they run without,
 * but only if there is no admin token for them to find.
 */
export function chooseConfinement(
  exposure: Exposure,
  folder: Folder,
  notice: (message: string) => void,
): Confinement | undefined {
  const dataDirs = () => readableDataDirs([exposure.dataDir, localDataDir(), defaultDataDir()]);
  const namespaces = tryNamespaces();

  if ('confine' in namespaces) {
    const workDir = `${resolve(folder.pattern)}/`;
    const around = dataDirs().find((dataDir) => workDir.startsWith(`${dataDir}/`));
    if (around)
      throw new CommandError(
        `Commands cannot run inside the data folder ${around}, which is hidden from them. Give another --cwd.`,
      );
    // Looked for each time, since a server may be started here later.
    return (command, scratch) => namespaces.confine(command, scratch, dataDirs());
  }

  const [dataDir] = dataDirs();
  const exposed =
    (dataDir && `the data folder ${dataDir}`) ??
    ((exposure.isAdmin || process.env.SIGNALBOX_ADMIN_TOKEN) &&
      "the admin token in this daemon's environment");
  const lead = `Commands cannot be confined here (${namespaces.fault})`;
  if (exposed)
    throw new CommandError(
      `${lead}, so they could read ${exposed}. Allow user namespaces, or run this daemon as another user with only a daemon's token in SIGNALBOX_TOKEN, or accept that with --unconfined.`,
    );
  notice(`${lead}. They can read this daemon's environment, which holds no admin token.`);
  return undefined;
}

/** Those of these folders in which a server keeps data that this user can read. Inner ones come first. */
function readableDataDirs(candidates: string[]): string[] {
  const isReadable = (path: string) => {
    try {
      accessSync(path, constants.R_OK);
      return true;
    } catch {
      return false;
    }
  };
  const found = candidates.filter((path) =>
    ['url', 'admin-token'].some((note) => isReadable(join(path, note))),
  );
  return [...new Set(found.map((path) => realpathSync(path)))].sort((a, b) => b.length - a.length);
}
