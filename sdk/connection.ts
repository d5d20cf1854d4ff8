import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { SignalboxError } from './errors';

export interface Connection {
  /** Defaults to `SIGNALBOX_URL`, and then to the server of the data folder. */
  url: string;
  /** Defaults to `SIGNALBOX_TOKEN`, and then, for a server on this machine, to the data folder's. */
  token: string;
}

const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export const defaultDataDir = () => join(homedir(), '.signalbox');
export const localDataDir = () => process.env.SIGNALBOX_DATA_DIR || defaultDataDir();

/** `role` says which of the local server's tokens to fall back on. */
export function findConnection(given: Partial<Connection>, role: 'admin' | 'daemon' = 'admin'): Connection {
  const { env } = process;
  const dataDir = localDataDir();
  const localUrl = () => readNote(dataDir, 'url') ?? 'http://127.0.0.1:4700';

  const url = (given.url || env.SIGNALBOX_URL || localUrl()).trim().replace(/(\/api\/v1)?\/*$/, '');
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new SignalboxError('invalid', `The server's address must be an http or https URL, not "${url}".`);

  // The local admin token is never offered to another machine.
  const isLocal = () => loopback.test(new URL(url).hostname) || url === localUrl();
  function localToken(): string | undefined {
    if (env.SIGNALBOX_ATTEMPT_ID)
      throw new SignalboxError(
        'unauthenticated',
        "A daemon's command must use its own SIGNALBOX_TOKEN, which is not set.",
      );
    if (role === 'admin') return env.SIGNALBOX_ADMIN_TOKEN || readNote(dataDir, 'admin-token');
    // A server on this machine may be in a container, with its data folder elsewhere. So if an admin token is set,
    // the folder's token is used only for the folder's own server.
    const isOfDataDir = url === localUrl() || !env.SIGNALBOX_ADMIN_TOKEN;
    return (isOfDataDir && readNote(dataDir, 'daemon-token')) || env.SIGNALBOX_ADMIN_TOKEN;
  }
  const token = given.token || env.SIGNALBOX_TOKEN || (isLocal() && localToken());
  if (!token) {
    const orServe = isLocal() ? `, or run "signalbox serve", which keeps one in ${dataDir}` : '';
    throw new SignalboxError('unauthenticated', `No token for ${url}. Set SIGNALBOX_TOKEN${orServe}.`);
  }
  if (!/^[!-~]+$/.test(token.trim()))
    throw new SignalboxError('unauthenticated', 'The token must be printable ASCII with no spaces.');
  return { url, token: token.trim() };
}

function readNote(dataDir: string, name: string): string | undefined {
  try {
    return readFileSync(join(dataDir, name), 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}
