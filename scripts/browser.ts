import { execaSync } from 'execa';
import which from 'which';
import { aptInstall } from './apt';

const chromiumOnPath = () =>
  ['chromium', 'chromium-browser'].map((name) => which.sync(name, { nothrow: true })).find(Boolean) ??
  undefined;

/** How to launch it: the one on PATH, or else Playwright's own. */
export const launchOptions = () => ({
  executablePath: chromiumOnPath(),
  args: [
    '--disable-gpu',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
  ],
});

export function installChromium(): void {
  if (!chromiumOnPath()) aptInstall('chromium');
  if (!chromiumOnPath())
    execaSync('playwright', ['install', 'chromium'], { preferLocal: true, stdio: 'inherit' });
}
