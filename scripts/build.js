import { build, buildServer } from './steps.js';

await (process.argv.includes('--server') ? buildServer() : build());
