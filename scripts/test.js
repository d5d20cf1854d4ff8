import { build, run, tool } from './steps.js';

await build();
run(tool('tsx'), ['scripts/suites.ts']);
