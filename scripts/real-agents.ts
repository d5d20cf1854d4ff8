// Installs the real coding agents from their makers' packages, and runs e2e/real-agents against a scripted model.
// Arguments go to Playwright, as in `--project codex`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { agents } from '../cli/daemon/runner/agent/agents';
import { installChromium } from './browser';

const folder = resolve(process.env.REAL_AGENTS_DIR ?? '.real-agents');
const packages = Object.values(agents).map(({ npmPackage }) => npmPackage);
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'package.json'), '{"private":true}\n');
await execa({
  cwd: folder,
  stdio: 'inherit',
})`npm install --prefer-offline --no-audit --no-fund --save-exact ${packages}`;
installChromium();

const offline = [
  ...['unshare', ...(process.getuid?.() === 0 ? [] : ['--map-root-user']), '--net'],
  ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'],
];
const env = {
  PATH: `${resolve('node_modules/.bin')}:${dirname(process.execPath)}:${process.env.PATH}:/usr/sbin`,
  HOME: process.env.HOME,
  REAL_AGENTS_DIR: folder,
};
const run = ([program = '', ...args]: string[]) =>
  execa(program, args, { env, extendEnv: false, stdio: 'inherit', reject: false });

const isOffline = !(await run([...offline, 'true'])).failed;
if (!isOffline) console.warn('No network namespace can be made here, so the agents could reach the network.');
const playwright = ['playwright', 'test', '--config', 'e2e/real-agents', ...process.argv.slice(2)];
process.exitCode = (await run([...(isOffline ? offline : []), ...playwright])).failed ? 1 : 0;
