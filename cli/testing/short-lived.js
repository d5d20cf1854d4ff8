// The built `signalbox` command, for the servers that tests start.
import { setFlagsFromString } from 'node:v8';
import { runCommand } from '../../dist/load-script.js';
import { noOptimiser } from '../../server/testing/v8-flags.js';

const running = runCommand();
// Only now, since V8 refuses code that was compiled under other flags.
setFlagsFromString(noOptimiser.join(' '));
await running;
