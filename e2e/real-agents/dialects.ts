// What a model has to say to each real agent, and what that agent needs in order to work offline and keep quiet.

const write = (tool, field) => (path, content) => ({ tool, input: { [field]: path, content } });
const run = (tool) => (command) => ({ tool, input: { command, description: 'Run a command' } });
const ask = (tool) => (question) => ({ tool, input: { question } });
/** Codex's model calls its tools from a script. */
const script = (tool, input) => ({
  tool: 'exec',
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});

const choice = (question) => ({
  question,
  header: 'Choice',
  multiSelect: false,
  options: ['Red', 'Blue'].map((label) => ({ label, description: `Paint it ${label}` })),
});

export const dialects = {
  claude: {
    model: 'claude-opus-5-5',
    login: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'a-dummy-key',
      CLAUDE_CODE_MAX_RETRIES: '0',
    }),
    write: write('Write', 'file_path'),
    run: run('Bash'),
    askOperator: ask('mcp__signalbox__ask_operator'),
    askItself: (question) => ({ tool: 'AskUserQuestion', input: { questions: [choice(question)] } }),
    overflow: {
      message: 'prompt is too long: 2000000 tokens > 1000000 maximum',
      type: 'invalid_request_error',
    },
  },
  codex: {
    model: 'gpt-6.2-sol',
    login: (url) => ({
      OPENAI_API_KEY: 'a-dummy-key',
      MODEL_PROVIDER: 'own',
      CODEX_CONFIG: JSON.stringify({
        model_provider: 'own',
        model_providers: { own: { name: 'own', base_url: `${url}/v1`, env_key: 'OPENAI_API_KEY' } },
      }),
    }),
    write: (path, content) =>
      script('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd()}\n*** End Patch`),
    run: (cmd) =>
      script('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?' }),
    runInSandbox: (cmd) => script('exec_command', { cmd }),
    askOperator: (question) => script('mcp__signalbox__ask_operator', { question }),
    overflow: {
      message: 'Your input exceeds the context window of this model.',
      code: 'context_length_exceeded',
    },
  },
  opencode: {
    model: 'anthropic/claude-opus-5-5',
    login: (url) => ({ ANTHROPIC_BASE_URL: `${url}/v1`, ANTHROPIC_API_KEY: 'a-dummy-key' }),
    write: write('write', 'filePath'),
    run: run('bash'),
    askOperator: ask('signalbox_ask_operator'),
    overflow: {
      message: 'prompt is too long: 2000000 tokens > 1000000 maximum',
      type: 'invalid_request_error',
    },
  },
  gemini: {
    model: 'gemini-2.5-pro',
    login: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'a-dummy-key' }),
    write: write('write_file', 'file_path'),
    run: run('run_shell_command'),
    askOperator: ask('mcp_signalbox_ask_operator'),
    overflow: {
      message: 'The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).',
    },
  },
  qwen: {
    model: 'qwen3-coder-plus',
    login: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'a-dummy-key' }),
    write: write('write_file', 'file_path'),
    run: run('run_shell_command'),
    askOperator: ask('mcp__signalbox__ask_operator'),
    askItself: (question) => ({ tool: 'ask_user_question', input: { questions: [choice(question)] } }),
    overflow: {
      message: "This model's maximum context length is 1000000 tokens.",
      code: 'context_length_exceeded',
    },
  },
};

const switches = [
  ...[
    'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
    'DISABLE_TELEMETRY',
    'DISABLE_ERROR_REPORTING',
    'DISABLE_AUTOUPDATER',
  ],
  ...['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE', 'CLAUDE_CODE'].map(
    (name) => `OPENCODE_DISABLE_${name}`,
  ),
];
export const quietEnvironment = Object.fromEntries(switches.map((name) => [name, '1']));

const quietSettings = {
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false },
};
export const quietFiles = {
  '.gemini/settings.json': JSON.stringify(quietSettings),
  '.qwen/settings.json': JSON.stringify({
    ...quietSettings,
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  }),
  '.codex/config.toml': [
    ...[
      'check_for_update_on_startup',
      'analytics.enabled',
      'feedback.enabled',
      'features.plugins',
      'features.apps',
    ].map((name) => `${name} = false`),
    'otel.metrics_exporter = "none"',
  ].join('\n'),
};
