import {
  type AgentCapabilities,
  type InitializeResponse,
  type LoadSessionResponse,
  type McpServer,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { version } from '../../../../package.json';
import { pause } from '../../../../sdk/pause';
import { anyOf } from '../../../../server/model/text';
import type { Agent } from './agent';
import type { AgentProcess } from './agent-process';
import { forgetsWhenCancelled } from './agents';
import { needsLogin, wordsOfError } from './faults';

/** An agent may go on replaying a conversation after it has said that it is loaded. */
const replayQuietMs = 300;
const longestReplayMs = 10_000;
const methodNotFound = -32601;

interface Opening {
  cwd: string;
  mcpServers: McpServer[];
  /** The conversation to go on with. */
  earlierId?: string;
  budgetUsd?: number | null;
  onLoadCutShort?: () => void;
}

export interface Opened {
  id: string;
  /** As the agent names it. */
  model: string | undefined;
  isLoaded: boolean;
  forgetsWhenCancelled: boolean;
  /** Why the earlier conversation could not be loaded. */
  notLoaded?: string;
}

/** Greets a new process, loads the conversation or begins one, and sets its mode and model. */
export async function openConversation(
  agent: Agent,
  running: AgentProcess,
  opening: Opening,
): Promise<Opened> {
  const { cwd, mcpServers, earlierId, budgetUsd } = opening;
  const { agentCapabilities: capabilities = {}, agentInfo } = await greet(agent, running);
  const traits = { forgetsWhenCancelled: forgetsWhenCancelled(agentInfo?.name) };
  // Claude Code stops by itself at this sum. Others ignore what they do not know.
  const _meta = budgetUsd ? { claudeCode: { options: { maxBudgetUsd: budgetUsd } } } : undefined;

  let notLoaded;
  if (earlierId) {
    const loaded = await load(running, capabilities, { sessionId: earlierId, cwd, mcpServers, _meta }).catch(
      (error: unknown) => {
        if (running.signal.aborted) opening.onLoadCutShort?.();
        throw error;
      },
    );
    if (typeof loaded !== 'string')
      return { ...(await configure(agent, running, earlierId, loaded)), ...traits, isLoaded: true };
    notLoaded = loaded;
  }
  const begun = await running.peer.request('session/new', { cwd, mcpServers, _meta });
  return {
    ...(await configure(agent, running, begun.sessionId, begun)),
    ...traits,
    isLoaded: false,
    notLoaded,
  };
}

async function greet({ title }: Agent, { peer }: AgentProcess): Promise<InitializeResponse> {
  const greeting = await peer
    .request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'signalbox', version },
      clientCapabilities: { elicitation: { form: {} } },
    })
    .catch((error: unknown) => {
      if (error instanceof RequestError && error.code === methodNotFound) return undefined;
      throw error;
    });
  if (greeting?.protocolVersion === PROTOCOL_VERSION) return greeting;
  throw new Error(
    `${title} does not speak version ${PROTOCOL_VERSION} of the Agent Client Protocol. Check its command and its version.`,
  );
}

/** Returns the reason if it cannot. */
async function load(
  running: AgentProcess,
  { loadSession, sessionCapabilities }: AgentCapabilities,
  request: Pick<Opening, 'cwd' | 'mcpServers'> & { sessionId: string; _meta?: Record<string, unknown> },
): Promise<LoadSessionResponse | string> {
  try {
    if (sessionCapabilities?.resume) return (await running.peer.request('session/resume', request)) ?? {};
    if (!loadSession) return 'this agent cannot load conversations';
    const loaded = await running.peer.request('session/load', request);
    const deadline = performance.now() + longestReplayMs;
    do await pause(replayQuietMs);
    while (performance.now() < Math.min(running.lastMessageAt + replayQuietMs, deadline));
    return loaded ?? {};
  } catch (error) {
    // A conversation is not given up for a fault that a new one would have too.
    if (error instanceof RequestError && !needsLogin(error)) return wordsOfError(error);
    throw error;
  }
}

async function configure(
  agent: Agent,
  { peer }: AgentProcess,
  sessionId: string,
  { modes, configOptions }: LoadSessionResponse,
): Promise<Pick<Opened, 'id' | 'model'>> {
  const offered = modes?.availableModes.map(({ id }) => id);
  const modeId = agent.modes.find((id) => offered?.includes(id));
  if (modeId) await peer.request('session/set_mode', { sessionId, modeId });
  else if (agent.kind && offered && agent.modes.length > 0)
    throw new Error(
      `${agent.title} has no mode ${anyOf(agent.modes)}, and might act without asking. Run: npm install -g ${agent.kind.npmPackage}`,
    );

  const option = configOptions?.find(({ category }) => category === 'model');
  const current = option?.type === 'select' ? option.currentValue : undefined;
  // A known agent got its model as it was started.
  if (agent.kind || !agent.model) return { id: sessionId, model: current };
  if (!option)
    throw new Error(
      'This agent offers no choice of model. Leave out --model, and name one in its own command.',
    );
  await peer.request('session/set_config_option', { sessionId, configId: option.id, value: agent.model });
  return { id: sessionId, model: agent.model };
}
