import { buildServer } from './steps.js';

await buildServer();
process.env.NODE_ENV = 'development';
process.argv.splice(2, 0, 'serve');
await import('../bin/signalbox.js');
