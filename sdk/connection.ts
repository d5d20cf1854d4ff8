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

export function findConnection(given: Partial<Connection>): Connection {
  const { env } = process;
  const dataDir = env.SIGNALBOX_DATA_DIR || join(homedir(), '.signalbox');
  const localUrl = () => readNote(dataDir, 'url') ?? 'http://127.0.0.1:4700';

  const url = (given.url || env.SIGNALBOX_URL || localUrl()).trim().replace(/(\/api\/v1)?\/*$/, '');
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new SignalboxError('invalid', `The server's address must be an http or https URL, not "${url}".`);

  // The local admin token is never offered to another machine.
  const isLocal = () => loopback.test(new URL(url).hostname) || url === localUrl();
  const token =
    given.token ||
    env.SIGNALBOX_TOKEN ||
    (isLocal() && (env.SIGNALBOX_ADMIN_TOKEN || readNote(dataDir, 'admin-token')));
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
