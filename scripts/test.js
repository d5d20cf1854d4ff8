import { spawnSync } from 'node:child_process';
import { installChromium } from './browser.js';
import { build, root, tool } from './steps.js';

await build();
installChromium();

const suites = [
  ['vitest', 'run'],
  ['playwright', 'test'],
];
const statuses = suites.map(
  ([name, ...args]) => spawnSync(tool(name), args, { cwd: root, stdio: 'inherit' }).status,
);
process.exit(statuses.every((status) => status === 0) ? 0 : 1);
