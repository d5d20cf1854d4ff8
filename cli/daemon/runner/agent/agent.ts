import which from 'which';
import type { Attempt } from '../../../../sdk/attempt';
import { anyOf } from '../../../../server/model/text';
import { CommandError } from '../../../command-error';
import type { Invocation } from '../confinement';
import type { Gateway } from '../run-command';
import { type AgentKind, type AgentName, agents, type Setup } from './agents';
import type { Allowed } from './permission-rules';

export interface AgentFlags {
  agent: AgentName;
  model?: string;
  allow?: Allowed[];
  askWait?: number;
  startWait?: number;
  /** Empty after a bare `--gateway`, which means the agent's own provider. */
  gateway?: Gateway[];
}

/** One daemon's agent, as its flags have set it up. */
export class Agent {
  /** Undefined for `--agent acp`. */
  readonly kind: AgentKind | undefined;
  readonly name: AgentName;
  readonly title: string;
  readonly model: string | undefined;
  readonly allowed: Allowed[];
  readonly askWaitMs: number;
  readonly startWaitMs: number;
  readonly gateways: Gateway[];
  readonly command: string[];

  /** `command` is what followed `--`, if anything did. For a known agent it stands in for the usual program. */
  constructor(flags: AgentFlags, command: string[]) {
    this.name = flags.agent;
    this.kind = flags.agent === 'acp' ? undefined : agents[flags.agent];
    this.title = this.kind?.title ?? 'The agent';
    this.model = flags.model;
    this.allowed = flags.allow ?? [];
    this.askWaitMs = flags.askWait ?? 120_000;
    this.startWaitMs = flags.startWait ?? 45_000;
    this.gateways = chooseGateways(this.kind, flags.gateway);
    this.command = command.length > 0 ? command : [findInstalled(this.kind)];
  }

  /** The modes to choose from, the best first. */
  get modes(): string[] {
    const mayExecute = this.allowed.includes('execute') || this.allowed.includes('all');
    return this.kind?.modes(mayExecute) ?? ['default', 'read-only'];
  }

  get howToLogIn(): string {
    if (this.gateways.length > 0) return "Check the key of the gateway's upstream.";
    return this.kind
      ? `Run "${this.kind.login}" as this user and log in, or give --gateway.`
      : 'Log in with its own command as this user, or give --gateway.';
  }

  setup(attempt: Pick<Attempt, 'gateway'>, env: NodeJS.ProcessEnv): Setup {
    const [first] = this.gateways;
    const gateway = first && { provider: first.provider, ...attempt.gateway(first.provider, first.upstream) };
    return { model: this.model, gateway, env };
  }

  invocation(setup: Setup, scratch: string): Invocation {
    const { args = [], env } = this.kind?.start(setup) ?? {};
    const chatter = this.kind?.chatterVariable && { [this.kind.chatterVariable]: scratch };
    const entries = Object.entries({ ...chatter, ...setup.env, ...env }).filter(
      ([, value]) => value !== undefined,
    );
    return { command: [...this.command, ...args], env: Object.fromEntries(entries) as NodeJS.ProcessEnv };
  }
}

function findInstalled(kind: AgentKind | undefined): string {
  if (!kind)
    throw new CommandError("--agent acp needs the agent's command, as in: --agent acp -- my-agent --acp");
  const found = which.sync(kind.program, { nothrow: true });
  if (found) return found;
  throw new CommandError(
    `${kind.title} needs "${kind.program}", which is not on the PATH. Run: npm install -g ${kind.npmPackage}`,
  );
}

function chooseGateways(kind: AgentKind | undefined, given: Gateway[] | undefined): Gateway[] {
  if (!given) return [];
  const [own] = kind?.providers ?? [];
  if (!kind || !own) {
    if (given.length > 0) return given;
    throw new CommandError('Say which protocol this agent speaks, as in --gateway anthropic=UPSTREAM.');
  }
  const [first = { provider: own, upstream: own }, ...others] = given;
  if (kind.providers.includes(first.provider)) return [first, ...others];
  const choices = anyOf(kind.providers.map((provider) => `--gateway ${provider}=UPSTREAM`));
  throw new CommandError(`${kind.title} does not speak the protocol of ${first.provider}. Give ${choices}.`);
}
