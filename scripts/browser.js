import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { run, tool } from './steps.js';

export function chromiumOnPath() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync);
}

/** How to launch it: the one on PATH, or else Playwright's own. */
export const launchOptions = () => ({
  executablePath: chromiumOnPath(),
  args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
});

export function installChromium() {
  if (chromiumOnPath()) return;
  // Ubuntu has apt too, but its chromium is a stub that installs a snap.
  if (process.getuid?.() === 0 && spawnSync('grep', ['-qx', 'ID=debian', '/etc/os-release']).status === 0) {
    spawnSync('sh', ['-c', 'apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium'], {
      stdio: ['ignore', 'ignore', 'inherit'],
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  }
  if (!chromiumOnPath()) run(tool('playwright'), ['install', 'chromium']);
}
