import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';

/** A running attempt, and the ways in which its agent can reach the upstream `mock`. */
export async function startAgent(server, task = undefined) {
  task ??= await server.task();
  return agentOf(server, await server.claim(await server.daemon(task.id, { queues: [task.queue] })), task);
}

export function agentOf(server, claim, task = claim.task) {
  const baseURL = `${server.url}/gateway/mock`;

  /** By hand, so that a test chooses the headers. */
  const open = (
    headers = {},
    { prompt = 'Hello', stream, path = '/v1/chat/completions', url = server.url, ...init } = {},
  ) =>
    fetch(`${url}/gateway/mock${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${claim.token}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ model: 'mock-1', stream, messages: [{ role: 'user', content: prompt }] }),
      ...init,
    });

  return {
    task,
    claim,
    open,
    async ask(...request) {
      const response = await open(...request);
      const { status, headers } = response;
      const body = await response.text();
      const number = Number(/(?:number|") (\d+)"/.exec(body)?.[1]);
      return { status, headers, body, number, decision: headers.get('signalbox-decision') };
    },
    /** With their own retries, as they come. */
    sdks: (options = {}) => ({
      openai: new OpenAI({ baseURL: `${baseURL}/v1`, apiKey: claim.token, ...options }),
      anthropic: new Anthropic({ baseURL, apiKey: claim.token, authToken: null, ...options }),
    }),
    calls: async () =>
      (await server.trace(task)).filter(({ kind }) => kind === 'model.called').map(({ data }) => data),
  };
}
