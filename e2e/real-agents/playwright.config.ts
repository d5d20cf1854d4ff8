import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';
import { dialects } from './dialects';

export default defineConfig({
  ...base,
  testDir: '.',
  testMatch: '*.agents.ts',
  outputDir: '../../test-results/real-agents',
  reporter: [['list', { printSteps: true }]],
  globalSetup: '../../server/testing/global-setup.ts',
  projects: Object.keys(dialects).map((name) => ({ name })),
  timeout: 1_200_000,
  expect: { timeout: 300_000 },
});
