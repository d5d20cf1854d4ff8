import type { Surroundings } from '../run-command';
import type { Runner } from '../runner';
import type { Agent } from './agent';
import { AgentAttempt } from './agent-attempt';
import { tryAgent } from './try-agent';

/** `folder` is where a command that the user typed can be tried, since its arguments may be relative paths. */
export function agentRunner(
  agent: Agent,
  surroundings: Surroundings,
  { folder, say }: { folder: string | undefined; say: (message: string) => void },
): Runner {
  return {
    words: agent.command,
    keepsState: true,
    async prepare() {
      const model = await tryAgent(agent, surroundings, folder);
      const allowed = ['reading and editing in its folder', ...agent.allowed].join(', ');
      const asking = agent.allowed.includes('all') ? 'It may do anything.' : `It asks for all but ${allowed}.`;
      say(`${agent.title} is ready${model && model !== 'default' ? `, with ${model}` : ''}. ${asking}`);
      const reports = agent.kind?.reports ?? 'no cap holds unless it reports its cost or its tokens';
      if (agent.gateways.length === 0)
        say(`Without --gateway, spending is known only from the agent's own reports: ${reports}.`);
    },
    run: (attempt, place) => new AgentAttempt(agent, attempt, place, surroundings).run(),
  };
}
