import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{server,sdk,cli,components,examples}/**/*.test.ts'],
    // Each worker starts its database once, and empties it between tests.
    isolate: false,
    maxWorkers: 2,
    // RUNS asks for more generated input, which takes longer.
    testTimeout: Math.max(120_000, 5000 * Number(process.env.RUNS ?? 0)),
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    globalSetup: 'server/testing/global-setup.ts',
    reporters: ['default', 'json'],
    outputFile: `test-results/${process.env.TEST_DATABASE_URL ? 'postgresql' : 'embedded'}.json`,
  },
});
