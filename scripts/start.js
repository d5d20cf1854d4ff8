import { build } from './steps.js';

await build();
process.argv.splice(2, 0, 'serve');
await import('../bin/signalbox.js');
