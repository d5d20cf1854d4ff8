import { existsSync, readFileSync } from 'node:fs';
import { execaSync } from 'execa';

/** Installs a package if this is root on Debian. Not on Ubuntu, whose `chromium` is a stub that installs a snap. */
export function aptInstall(name: string): void {
  const isDebian =
    existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  if (process.getuid?.() !== 0 || !isDebian) return;
  const apt = execaSync({ env: { DEBIAN_FRONTEND: 'noninteractive' }, stderr: 'inherit', reject: false });
  apt('apt-get', ['update', '-qq']);
  apt('apt-get', ['install', '-y', '-qq', '--no-install-recommends', name]);
}
