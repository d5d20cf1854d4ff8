import { startAgent } from './agent';
import { test as base } from './fixtures';

export const price = { input: 10, cacheRead: 1, output: 50 };

/** At `price`, $0.60: 50,000 tokens at $10, 50,000 at $1 and 1,000 at $50 a million. */
export const usage = {
  prompt_tokens: 100_000,
  prompt_tokens_details: { cached_tokens: 50_000 },
  completion_tokens: 1000,
};

export const completion = (fields = {}) => ({
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'Done' } }],
  usage,
  ...fields,
});

export const setPrice = (box, model, fields = price) => box.post('/prices', { model, ...fields });

/** Asks a model by name. */
export const askModel = (agent, model, fields = {}) =>
  agent.ask(
    {},
    { body: JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }], ...fields }) },
  );

/** Makes calls until one is refused, and answers with how many were not, and with the refusal. */
export async function spendAll(agent, request = {}) {
  for (let count = 0; count < 100; count++) {
    const answer = await agent.ask({}, { prompt: `Step ${count}`, ...request });
    if (answer.status !== 200) return { count, ...answer, error: JSON.parse(answer.body).error };
  }
  throw new Error('No cap stopped 100 calls');
}

/** Every call of the model `mock-1` costs $0.60. */
export const test = base.extend({
  async start({ box, upstream }, use) {
    await setPrice(box, 'mock-1');
    upstream.otherwise = (call) => call.send(200, completion());
    await use((task) => startAgent(box, task));
    upstream.close();
  },
});
