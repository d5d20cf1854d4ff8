import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import { aptInstall } from './apt';

const installed = '/usr/lib/postgresql';

function binaries(): string | undefined {
  const versions = existsSync(installed) ? readdirSync(installed).sort((a, b) => Number(b) - Number(a)) : [];
  return versions
    .map((version) => join(installed, version, 'bin'))
    .find((bin) => existsSync(join(bin, 'initdb')));
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** Whether Debian's PostgreSQL is here, once this has tried to install it. */
export function havePostgres(): boolean {
  if (!binaries()) aptInstall('postgresql');
  return Boolean(binaries());
}

/** A throwaway cluster of Debian's PostgreSQL on a free loopback port, with its default settings but for these. */
export async function startCluster(settings: string[] = []) {
  if (!havePostgres()) throw new Error("This needs Debian's PostgreSQL: apt-get install postgresql");
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-postgres-'));
  const port = await getPort({ host: '127.0.0.1' });
  // PostgreSQL refuses to run as root.
  const owner = process.getuid?.() === 0 ? ['runuser', '-u', 'postgres', '--'] : [];
  if (owner.length > 0) await execa`chown postgres ${folder}`;
  const run = (program: string, ...args: string[]) =>
    execa({ cwd: folder })`${[...owner, join(binaries() ?? '', program), ...args]}`;

  const options = [`-p ${port} -k ${folder}`, 'listen_addresses=127.0.0.1', ...settings].join(' -c ');
  const start = () => run('pg_ctl', '-D', 'data', '-l', 'log', '-o', options, 'start');
  /** Without a checkpoint, so that the next start has to recover. */
  const crash = () => run('pg_ctl', '-D', 'data', '-m', 'immediate', 'stop');
  await run(
    'initdb',
    '-D',
    'data',
    '-U',
    'postgres',
    '-A',
    'trust',
    '-E',
    'UTF8',
    '--locale=C.UTF-8',
    '--no-sync',
  );
  await start();

  const urlOf = (database: string) => `postgresql://postgres@127.0.0.1:${port}/${database}`;
  let databases = 0;
  return {
    url: urlOf('postgres'),
    start,
    crash,
    async createDatabase() {
      const name = `database_${++databases}`;
      await run('createdb', '-h', '127.0.0.1', '-p', String(port), '-U', 'postgres', name);
      return urlOf(name);
    },
    async remove() {
      await crash().catch(() => {});
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * For tests, which need not outlast a power cut, and whose plans must not depend on when a vacuum came by. The test that
 * crashes a database starts one of its own.
 */
export const startTestCluster = () =>
  startCluster([
    'fsync=off',
    'synchronous_commit=off',
    'full_page_writes=off',
    'autovacuum=off',
    'max_connections=300',
  ]);
