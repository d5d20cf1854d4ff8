import { InvalidArgumentError, Option } from 'commander';
import { anyOf } from '../../server/model/text';
import { CommandError } from '../command-error';
import { durationMs } from '../flag-values';
import type { AgentFlags } from './runner/agent/agent';
import { agentNames } from './runner/agent/agents';
import { allowable, type Allowed } from './runner/agent/permission-rules';

const forAgents = [
  new Option('--model <name>', "the agent's model (default: its own choice)"),
  new Option('--allow <kinds>', 'what the agent may do without asking: execute, fetch, … or all').argParser(
    kinds,
  ),
  new Option(
    '--ask-wait <duration>',
    'how long the agent waits for an answer before its task is blocked (default: 2m)',
  ).argParser(durationMs),
  new Option(
    '--start-wait <duration>',
    'how long the agent may be silent as it starts (default: 45s)',
  ).argParser(durationMs),
];

export const agentOptions = [
  new Option('--agent <name>', 'run a coding agent; acp is any other, whose command follows').choices(
    agentNames,
  ),
  ...forAgents,
];

/** Refuses what only makes sense with `--agent`, where that is missing. */
export function checkWithoutAgent(words: string[], flags: Partial<AgentFlags>): void {
  const given = forAgents.find((option) => option.attributeName() in flags);
  if (given) throw new CommandError(`${given.long} is for coding agents, and needs --agent.`);
  if (words.length === 0)
    throw new CommandError('Give a command after --, or name a coding agent with --agent.');
  if (flags.gateway?.length === 0)
    throw new CommandError('Say which SDK the command uses, as in --gateway openai=UPSTREAM.');
}

function kinds(text: string, earlier: Allowed[] = []): Allowed[] {
  const named = text.split(',').map((word) => allowable.find((kind) => kind === word.trim()));
  if (named.every((kind) => kind !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`Give ${anyOf([...allowable])}, with commas between several.`);
}
