import { accessSync, constants, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { defaultDataDir, localDataDir } from '../../../sdk/connection';
import type { Exposure } from '../../../server/model/access';
import { CommandError } from '../../command-error';
import type { Folder } from '../workspace/folder';
import { tryNamespaces } from './namespaces';

/** A command, and the environment to start it in. */
export interface Invocation {
  command: string[];
  env: NodeJS.ProcessEnv;
}

/** Keeps a daemon's commands from its secrets and the server's. */
export class Confinement {
  readonly #namespaces = tryNamespaces();
  /** A server that has moved to another data folder has left a token in the last. */
  readonly #candidates = new Set([localDataDir(), defaultDataDir()]);
  /** Those that held a server's data at the last `check`. */
  #hidden: string[] = [];

  constructor(private readonly folder: Folder) {}

  /** Why commands run without it, if they do. */
  get fault(): string | undefined {
    return 'fault' in this.#namespaces
      ? `Commands cannot be confined here (${this.#namespaces.fault})`
      : undefined;
  }

  /** Takes in what the server says now. Without namespaces, it throws unless there is no admin token to find. */
  check({ dataDir, isAdmin }: Exposure): void {
    this.#candidates.add(dataDir);
    const dataDirs = (this.#hidden = readableDataDirs([...this.#candidates]));
    if (this.fault) {
      const inEnvironment = isAdmin || process.env.SIGNALBOX_ADMIN_TOKEN;
      if (!dataDirs[0] && !inEnvironment) return;
      const exposed = dataDirs[0]
        ? `the data folder ${dataDirs[0]}`
        : "the admin token in this daemon's environment";
      throw new CommandError(
        `${this.fault}, so they could read ${exposed}. Allow user namespaces, or run this daemon as another user with only a daemon's token in SIGNALBOX_TOKEN, or accept that with --unconfined.`,
      );
    }
    const around = dataDirs.find((path) => `${resolve(this.folder.pattern)}/`.startsWith(`${path}/`));
    if (around)
      throw new CommandError(
        `Commands cannot run inside the data folder ${around}, which is hidden from them. Give another --cwd.`,
      );
  }

  /** Undefined where there are no namespaces. */
  wrap(invocation: Invocation, scratch: string): Invocation | undefined {
    if ('fault' in this.#namespaces) return undefined;
    const { command, env } = carryOddVariables(invocation);
    return {
      command: this.#namespaces.confine(command, scratch, this.#hidden),
      env,
    };
  }
}

/**
 * The shell that sets up the namespaces drops a variable whose name it could not use, such as `a.b`. Each is carried
 * past it inside another, and not as an argument, which every user of the machine could read.
 */
function carryOddVariables({ command, env }: Invocation): Invocation {
  const odd = Object.entries(env).filter(([name]) => !/^[a-z_]\w*$/i.test(name));
  if (odd.length === 0) return { command, env };
  const carriers = Object.fromEntries(
    odd.map(([name, value], index) => [`SIGNALBOX_ODD_${index}`, `${name}=${value}`]),
  );
  const names = Object.keys(carriers);
  const restore = `exec env -u ${names.join(' -u ')} -- ${names.map((name) => `"$${name}"`).join(' ')} "$@"`;
  return { command: ['sh', '-c', restore, 'sh', ...command], env: { ...env, ...carriers } };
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
