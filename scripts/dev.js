import { buildServer } from './steps.js';

await buildServer();
process.env.NODE_ENV = 'development';
process.env.NEXT_TELEMETRY_DISABLED = '1';
process.argv.splice(2, 0, 'serve');
await import('../bin/signalbox.js');
