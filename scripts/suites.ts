// Runs Vitest and Playwright side by side, on a throwaway PostgreSQL where one can be had, and else on PGlite alone.
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { aptInstall } from './apt';
import { installChromium } from './browser';
import { havePostgres, startTestCluster } from './cluster';
import { hasPython } from './python';

installChromium();
if (!hasPython()) aptInstall('python3');
if (!existsSync('/usr/sbin/pgbouncer')) aptInstall('pgbouncer');
const cluster = !process.env.TEST_DATABASE_URL && havePostgres() ? await startTestCluster() : undefined;
// The suites hear the interrupt too, and the cluster goes once they have ended.
process.on('SIGINT', () => {});

const env = {
  TEST_DATABASE_URL: process.env.TEST_DATABASE_URL ?? cluster?.url,
  // Tests call no outside service, and reading these would more than double the start of each Node process.
  NODE_EXTRA_CA_CERTS: undefined,
};
const suite = execa({ env, preferLocal: true, reject: false });
const [vitest, playwright] = await Promise.all([
  suite({ stdio: 'inherit' })`vitest run`,
  suite({ all: true })`playwright test`,
]);
console.log(playwright.all);
await cluster?.remove();
process.exitCode = vitest.failed || playwright.failed ? 1 : 0;
