import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Gateway } from '../run-command';

export interface Setup {
  model: string | undefined;
  /** The SDK's usual variables for it are in `env` already. */
  gateway: { provider: Gateway['provider']; baseURL: string; apiKey: string } | undefined;
  env: NodeJS.ProcessEnv;
}

/** What differs from one coding agent to the next. All else is the Agent Client Protocol. */
export interface AgentKind {
  title: string;
  program: string;
  /** Its maker's package, at the version that `npm run test:agents` runs. */
  npmPackage: string;
  login: string;
  /** The protocols of the gateway that it can be pointed at, its own first. */
  providers: Gateway['provider'][];
  /** Its modes in which it asks us before it acts, the best first. Left alone, most have another model judge. */
  modes: (mayExecute: boolean) => string[];
  /** How far its own reports can enforce a cap. */
  reports: string;
  start: (setup: Setup) => { args?: string[]; env?: Record<string, string | undefined> };
  /** For an agent that opens a conversation without a login: arguments with which it prints `"loggedIn": false`. */
  loginStatus?: string[];
  /** Names a folder for the timings and other chatter that would fill the attempt's log. Its errors still go there. */
  chatterVariable?: string;
  /** Why it must not be used as it is set up. `using` is the model that it has chosen. */
  objection?: (setup: Setup, using: string | undefined) => string | undefined;
}

const modelFlag = (model: string | undefined) => (model ? ['--model', model] : []);

/** Adds to the JSON that the user may have put in the same variable. */
function merged(env: NodeJS.ProcessEnv, name: string, ours: object): Record<string, string> {
  try {
    return { [name]: JSON.stringify({ ...(JSON.parse(env[name] || '{}') as object), ...ours }) };
  } catch (cause) {
    throw new Error(`${name} has to be plain JSON, since Signalbox adds to it.`, { cause });
  }
}

const claude: AgentKind = {
  title: 'Claude Code',
  program: 'claude-agent-acp',
  npmPackage: '@agentclientprotocol/claude-agent-acp@0.101.0',
  login: 'claude-agent-acp --cli auth login',
  providers: ['anthropic'],
  modes: () => ['default', 'acceptEdits'],
  reports: 'a cap in dollars holds within one model call, and one in tokens only between attempts',
  start: ({ model, gateway }) => ({
    env: {
      // After each prompt it would pay for a guess at what a person might type next.
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
      ...(model && { ANTHROPIC_MODEL: model }),
      ...(gateway && {
        CLAUDE_CODE_USE_BEDROCK: undefined,
        CLAUDE_CODE_USE_VERTEX: undefined,
        CLAUDE_CODE_USE_FOUNDRY: undefined,
        CLAUDE_CODE_OAUTH_TOKEN: undefined,
      }),
    },
  }),
  loginStatus: ['--cli', 'auth', 'status', '--json'],
  chatterVariable: 'CLAUDE_AGENT_LOGS',
};

const codex: AgentKind = {
  title: 'Codex',
  program: 'codex-acp',
  npmPackage: '@agentclientprotocol/codex-acp@2.13.0',
  login: 'codex-acp login',
  providers: ['openai'],
  // Codex does not ask about a command that stays within its sandbox, so by default the sandbox may only read.
  modes: (mayExecute) => [...(mayExecute ? [] : ['read-only']), 'workspace-write'],
  reports: 'a cap holds only between attempts',
  start: ({ model, gateway, env }) => ({
    env: {
      ...(gateway && { MODEL_PROVIDER: 'signalbox' }),
      ...merged(env, 'CODEX_CONFIG', {
        ...(model && { model }),
        ...(gateway && {
          model_provider: 'signalbox',
          model_providers: {
            signalbox: { name: 'Signalbox', base_url: gateway.baseURL, env_key: 'OPENAI_API_KEY' },
          },
        }),
      }),
    },
  }),
};

const opencodeReads = ['read', 'glob', 'grep', 'list', 'lsp', 'todowrite', 'task', 'skill'];

const opencode: AgentKind = {
  title: 'OpenCode',
  program: 'opencode',
  npmPackage: 'opencode-ai@1.19.5',
  login: 'opencode auth login',
  providers: ['anthropic', 'openai'],
  modes: () => [],
  reports: 'a cap holds only between attempts, and only the tokens of the last call in each are counted',
  start({ model, gateway, env }) {
    const permission = { '*': 'ask', ...Object.fromEntries(opencodeReads.map((tool) => [tool, 'allow'])) };
    let models: object = model ? { model } : {};
    if (gateway) {
      const { provider, baseURL, apiKey } = gateway;
      const id = model?.replace(`${provider}/`, '');
      models = {
        enabled_providers: [provider],
        provider: { [provider]: { options: { baseURL, apiKey }, ...(id && { models: { [id]: {} } }) } },
        ...(id && { model: `${provider}/${id}` }),
      };
    }
    return { args: ['acp'], env: merged(env, 'OPENCODE_CONFIG_CONTENT', { permission, ...models }) };
  },
  objection: ({ model }, using = '') =>
    model !== using && /^opencode\/(big-pickle|.*-free)$/.test(using)
      ? `OpenCode has fallen back on ${using}, a free model that would get your code. Run "opencode auth login", and give --model PROVIDER/MODEL.`
      : undefined,
};

const gemini: AgentKind = {
  title: 'Gemini CLI',
  program: 'gemini',
  npmPackage: '@google/gemini-cli@0.72.0',
  login: 'gemini',
  providers: ['gemini'],
  modes: () => ['default', 'autoEdit'],
  reports: 'a cap holds only between attempts',
  start: ({ model }) => ({
    args: ['--acp', ...modelFlag(model)],
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  }),
  objection({ gateway, env }) {
    // No flag or variable outranks this setting.
    const path = join(env.GEMINI_CLI_HOME ?? homedir(), '.gemini/settings.json');
    const [, login] = /"selectedType"\s*:\s*"([^"]+)"/.exec(readIfThere(path)) ?? [];
    return gateway && login && !['gemini-api-key', 'gateway'].includes(login)
      ? `Gemini CLI would pass the gateway by, since ${path} selects the login "${login}". Set GEMINI_CLI_HOME to another folder for this daemon, or leave out --gateway.`
      : undefined;
  },
};

const qwen: AgentKind = {
  title: 'Qwen Code',
  program: 'qwen',
  npmPackage: '@qwen-code/qwen-code@0.24.4',
  login: 'qwen',
  providers: ['openai'],
  modes: () => ['default', 'auto-edit'],
  reports: 'a cap holds within one model call',
  start: ({ model, gateway }) => ({
    args: ['--acp', ...modelFlag(model), ...(gateway ? ['--auth-type', 'openai'] : [])],
    // It takes a key in the environment for a login only beside this variable.
    env: model ? { OPENAI_MODEL: model } : {},
  }),
};

export const agents = { claude, codex, opencode, gemini, qwen };
export type AgentName = keyof typeof agents | 'acp';
export const agentNames = [...Object.keys(agents), 'acp'] as AgentName[];

/**
 * Cancelled while its model answers, this agent forgets the whole prompt and all that it did for it. It is known by the
 * name that it gives, since it may also be run as `--agent acp`.
 */
export const forgetsWhenCancelled = (agentName: string | undefined) => agentName === 'gemini-cli';

function readIfThere(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
