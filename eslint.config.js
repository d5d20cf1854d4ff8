import js from '@eslint/js';
import importX from 'eslint-plugin-import-x';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/testing/**', 'e2e/**', '*.config.ts'];

/** Forbids, in `files`, every import that matches one of the patterns. Types may cross any layer. */
const layer = (files, message, ...patterns) => ({
  files,
  ignores: tests,
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      { patterns: patterns.map((regex) => ({ regex, message, allowTypeImports: true })) },
    ],
  },
});
/** Any sibling folder but these. */
const siblingsBut = (...allowed) => `^(\\.\\./)+(?!\\.\\.|(${allowed.join('|')})/)[^/]+/`;
const serverButModel = '(^|/)server/(?!model/)';

export default defineConfig(
  globalIgnores([
    '.next',
    'dist',
    'next-env.d.ts',
    'server/platform/generated',
    'test-results',
    'playwright-report',
  ]),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommended],
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: importX.flatConfigs.typescript.settings,
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
  // Vitest and Playwright want a fixture's first argument destructured, even when it needs nothing.
  { files: tests, rules: { 'no-empty-pattern': 'off' } },
  { files: ['{app,components}/**'], extends: [reactHooks.configs.flat.recommended] },

  layer(
    ['server/**'],
    'Only main.ts knows the transports.',
    '\\.\\./(http|trpc)/',
    '(^|/)(app|components|cli)/',
  ),
  layer(
    ['server/{briefs,tasks,attempts,daemons,signals,turns,traces,spans,queues,actions,sweep}/**'],
    'A verb never imports another verb. Shared moves live in transitions/, shared reads in views/.',
    siblingsBut('model', 'platform', 'transitions', 'views', 'findings', 'sources', 'actions', 'gateway'),
  ),
  layer(['server/transitions/**'], 'Moves stand below the verbs.', siblingsBut('model', 'platform', 'views')),
  layer(['server/views/**'], 'Views stand below the verbs.', siblingsBut('model', 'platform')),
  layer(['server/platform/**'], 'The platform knows only the model.', siblingsBut('model')),
  layer(['server/model/**'], 'The model is pure, and runs in the browser too.', '^\\.\\./', '^node:'),
  layer(
    ['server/{http,trpc}/**', 'server/main.ts'],
    'A transport calls verbs, and never queries.',
    '/(generated|transitions)/',
  ),
  layer(['{app,components}/**'], "The browser takes only the model and the router's type.", serverButModel),
  layer(['sdk/**'], 'The SDK knows only the HTTP API.', serverButModel),
);
