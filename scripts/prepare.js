// npm runs this before it packs, and when it installs from git or links the checkout. It also runs it after a plain
// `npm install` in the checkout, which needs no build: `npm start` and `npm test` make their own.
import { resolve } from 'node:path';
import { build, root } from './steps.js';

const { INIT_CWD = root, npm_command: command, npm_config_global: global } = process.env;
const inCheckout = `${resolve(INIT_CWD)}/`.startsWith(root);
if (!inCheckout || global || ['pack', 'publish', 'link'].includes(command)) await build();
