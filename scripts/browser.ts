import { execaSync } from 'execa';
import which from 'which';
import { aptInstall } from './apt';

/** The shell has no window to draw around a page, so it needs far less processor time than the whole browser. */
const shell = 'chromium-headless-shell';
const onPath = (name: string) => which.sync(name, { nothrow: true }) ?? undefined;
const chromiumOnPath = () => [shell, 'chromium', 'chromium-browser'].map(onPath).find(Boolean);

/** How to launch it: the one on PATH, or else Playwright's own. */
export const launchOptions = () => ({
  executablePath: chromiumOnPath(),
  args: [
    '--disable-gpu',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  ],
});

export function installChromium(): void {
  if (!onPath(shell)) aptInstall(shell);
  if (!chromiumOnPath()) execaSync('playwright', ['install', shell], { preferLocal: true, stdio: 'inherit' });
}
