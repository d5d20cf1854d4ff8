import { text } from 'node:stream/consumers';
import { client, RequestError } from '@agentclientprotocol/sdk';
import { messageOf } from '../../../../sdk/errors';
import { monotonicMs } from '../../../../sdk/lease';
import { CommandError } from '../../../command-error';
import { createScratch } from '../../workspace/scratch';
import { baseEnvironment, type Surroundings } from '../run-command';
import { type Owner, SupervisedProcess } from '../supervised-process';
import type { Agent } from './agent';
import { AgentProcess } from './agent-process';
import { describeFault, faultOf } from './faults';
import { openConversation } from './open-conversation';

/** No model is called, so the gateway is given as an address that leads nowhere. */
const noGateway = {
  gateway: () => ({ baseURL: 'http://127.0.0.1:0/gateway', apiKey: 'signalbox-start-up', fetch }),
};

const dayMs = 86_400_000;

/**
 * Starts the agent as an attempt would, and opens a conversation without a prompt. A fault here would fail every task
 * in the queue. It returns the model that the agent would use, if it names one.
 */
export async function tryAgent(agent: Agent, surroundings: Surroundings, folder?: string) {
  const id = `start-up-${process.pid}`;
  const env = { ...baseEnvironment(noGateway, agent.gateways), SIGNALBOX_ATTEMPT_ID: id };
  const setup = agent.setup(noGateway, env);
  const owner = (abortSignal: AbortSignal): Owner => ({
    id,
    task: { id },
    abortSignal,
    supervise: (work) => work.runUntil(monotonicMs() + dayMs),
    write() {},
  });

  async function isLoggedOut(): Promise<boolean> {
    const args = agent.kind?.loginStatus;
    if (!args || setup.gateway) return false;
    const scratch = createScratch();
    const launch = { command: [...agent.command, ...args], env, cwd: scratch, input: '', scratch };
    const running = new SupervisedProcess(
      owner(AbortSignal.timeout(agent.startWaitMs)),
      launch,
      surroundings,
    );
    running.stderr.resume();
    const [said] = await Promise.all([text(running.stdout).catch(() => ''), running.exited()]).finally(() =>
      running.close(),
    );
    return /"loggedIn":\s*false/.test(said);
  }

  let running;
  try {
    if (await isLoggedOut()) throw new Error(`${agent.title} is not logged in. ${agent.howToLogIn}`);
    const scratch = createScratch();
    const launch = { ...agent.invocation(setup, scratch), cwd: folder ?? scratch, scratch };
    running = new AgentProcess(agent, owner(new AbortController().signal), launch, surroundings, client());
    const { model } = await openConversation(agent, running, { cwd: scratch, mcpServers: [] });
    const objection = agent.kind?.objection?.(setup, model);
    if (objection) throw new Error(objection);
    return agent.model ?? model;
  } catch (error) {
    const line = error instanceof RequestError ? describeFault(faultOf(error), agent) : messageOf(error);
    throw new CommandError(surroundings.masker.mask(line));
  } finally {
    await running?.close();
  }
}
