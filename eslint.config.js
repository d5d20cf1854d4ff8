// The rules that need types, and those for React's hooks, are in .oxlintrc.jsonc.
import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import importX from 'eslint-plugin-import-x';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/testing/**', 'e2e/**', '*.config.ts'];

/** Each folder of the server may import only those before it. */
const layers = ['model', 'platform', 'engine', 'provenance', 'sources', 'triage', 'screens', 'admin', 'api'];
/** What the engine's verbs share, in the same kind of order. Its other folders hold the verbs of one noun each. */
const shared = ['readers', 'authorisation', 'transitions'];
const nouns = readdirSync(new URL('server/engine', import.meta.url)).filter((name) => !shared.includes(name));

const under = (parent, names) => names.map((name) => `${parent}/${name}`);
const forbid = (target, from, message, except) => ({ target, from, message, except });
/** Forbids each folder those that follow it, and all of them `last`. */
const inOrder = (folders, last) =>
  folders.map((folder, index) =>
    forbid(
      folder,
      [...folders.slice(index + 1), ...last],
      `It stands above ${folder}: see docs/architecture.md.`,
    ),
  );

const zones = [
  ...inOrder(under('server', layers), ['server/main.ts', 'server/testing']),
  ...inOrder(under('server/engine', shared), under('server/engine', nouns)),
  ...nouns.map((noun) =>
    forbid(
      `server/engine/${noun}`,
      under(
        'server/engine',
        nouns.filter((other) => other !== noun),
      ),
      'A verb never imports another. Share a move in transitions/, and a read in readers/.',
    ),
  ),
  forbid(
    ['server/api', 'server/main.ts'],
    ['server/platform/generated', 'server/engine/transitions'],
    'A transport calls verbs, and never queries.',
  ),
  forbid('server', ['app', 'components', 'cli', 'sdk'], 'The server knows none of its clients.'),
  forbid(['app', 'components'], 'server', "The browser takes only the model and the router's type.", [
    'model',
    'api/trpc/router.ts',
  ]),
  forbid(['app', 'components'], ['cli', 'sdk'], 'The console has a client of its own.'),
  forbid('sdk', 'server', 'The SDK knows only the HTTP API.', ['model']),
  forbid('sdk', ['cli', 'app', 'components'], 'The SDK stands below the commands.'),
  forbid(
    'cli',
    [
      'app',
      'components',
      ...under('server', ['engine', 'provenance', 'screens', 'api', 'platform/generated']),
    ],
    'A command works through the HTTP API, unless it is one that needs no server.',
  ),
  forbid('cli/daemon', 'server', 'A daemon knows only the HTTP API.', ['model', 'platform/package-root.ts']),
  ...inOrder(under('cli/daemon', ['workspace', 'runner']), [
    'cli/daemon/check.ts',
    'cli/daemon/wrapper.ts',
    'cli/daemon/daemon-command.ts',
  ]),
];

export default defineConfig(
  globalIgnores([
    '.next',
    '.real-agents',
    '.real-paperclip',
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
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ImportSpecifier[imported.name="z"], MemberExpression[object.name="z"][property.name="core"]',
          message:
            'This puts all of Zod, with every language, into each page. Use `import * as z`, and import from zod/v4/core by name.',
        },
      ],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    plugins: { 'import-x': importX },
    settings: importX.flatConfigs.typescript.settings,
    rules: { 'import-x/no-restricted-paths': ['error', { zones }] },
  },
  // Vitest and Playwright want a fixture's first argument destructured, even when it needs nothing.
  { files: tests, rules: { 'no-empty-pattern': 'off' } },
  {
    files: ['server/model/**'],
    ignores: tests,
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:', message: 'The model runs in the browser too.' }] },
      ],
    },
  },
);
