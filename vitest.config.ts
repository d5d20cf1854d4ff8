import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { noOptimiser } from './server/testing/v8-flags.js';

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
  { name: 'embedded', include: onBoth, env: { TEST_DATABASE_URL: '' }, execArgv: noOptimiser },
];
const projects = process.env.TEST_DATABASE_URL ? onPostgres : [{ name: 'embedded', include: everything }];

/** On a fresh clone Vitest takes the largest files first. These are small and slow, and would leave a core idle at the end. */
const slow =
  /\/(simulation|demo|expired-key|interleavings|lists|new-adapter|scale-out|serve|two-servers)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project, moduleId }: TestSpecification) =>
      `${project.name} ${slow.test(moduleId) ? 0 : 1}`;
    return (await super.sort(files)).sort((a, b) => rank(a).localeCompare(rank(b)));
  }
}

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
    sequence: { sequencer: SlowFirst },
    globalSetup: 'server/testing/global-setup.ts',
    reporters: ['default', 'json'],
    outputFile: 'test-results/vitest.json',
  },
});
