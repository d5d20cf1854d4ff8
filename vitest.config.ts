import { defineConfig } from 'vitest/config';
import { littleOptimising } from './server/testing/v8-flags.js';

const everything = ['{server,sdk,cli,components,examples}/**/*.test.ts'];
/** Beside a run on PostgreSQL, what depends on the kind of database runs on the embedded one too. */
const onBoth = [
  'server/platform/{crash,migrate}.test.ts',
  'server/platform/{driver,embedded,limit}/*.test.ts',
  'server/admin/backup/{artifacts,backup,embedded,upgrade}.test.ts',
  'server/engine/attempts/*.test.ts',
];

const onPostgres = [
  { name: 'postgresql', include: everything },
  { name: 'embedded', include: onBoth, env: { TEST_DATABASE_URL: '' }, execArgv: littleOptimising },
];
const projects = process.env.TEST_DATABASE_URL ? onPostgres : [{ name: 'embedded', include: everything }];

export default defineConfig({
  test: {
    projects: projects.map((project) => ({
      test: {
        ...project,
        // Each worker starts its database once, and empties it between tests.
        isolate: false,
        experimental: { fsModuleCache: true },
        // RUNS asks for more generated input, which takes longer.
        testTimeout: Math.max(180_000, 5000 * Number(process.env.RUNS ?? 0)),
        hookTimeout: 120_000,
        expect: { poll: { timeout: 30_000 } },
      },
    })),
    // One more than two cores, since a test often waits for a process or a timer.
    maxWorkers: 3,
    globalSetup: 'server/testing/global-setup.ts',
    reporters: ['default', 'json'],
    outputFile: 'test-results/vitest.json',
  },
});
