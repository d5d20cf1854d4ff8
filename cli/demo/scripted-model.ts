import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import type { Attempt } from '../../sdk';

export interface Message {
  role: string;
  content?: string;
  tool_calls?: object[];
  tool_call_id?: string;
}

/** What the model is to say to each prompt, and how long it takes. */
const script = new Map<string, { answer: string; ms: number }>();

/** A rule of thumb: no tokenizer is behind the demo's figures. */
const tokensOf = (text: string) => Math.ceil(text.length / 4);

/** Made up, like the model, in dollars a million tokens. */
export const scriptedPrices = new Map([['scripted-1', { input: 15, output: 75 }]]);

/** A provider on loopback that speaks OpenAI's chat completions. Returns the settings that name it. */
export async function startScriptedModel(): Promise<Record<string, string>> {
  const server = createServer((request, response) => {
    void json(request)
      .then((body) => complete((body as { messages: Message[] }).messages))
      .then(
        (answer) => response.setHeader('content-type', 'application/json').end(JSON.stringify(answer)),
        () => response.writeHead(400).end('The scripted model takes only plain chat completions.'),
      );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { SIGNALBOX_UPSTREAM_SCRIPTED_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function complete(messages: Message[]) {
  const { answer = 'That is not in my script.', ms = 0 } = script.get(messages.at(-1)?.content ?? '') ?? {};
  await setTimeout(ms);
  return {
    object: 'chat.completion',
    choices: [{ index: 0, message: { role: 'assistant', content: answer }, finish_reason: 'stop' }],
    usage: { prompt_tokens: tokensOf(JSON.stringify(messages)), completion_tokens: tokensOf(answer) },
  };
}

/** Asks the scripted model through the gateway. Past `timeoutMs` it hangs up and retries, as an SDK does. */
export function consult(attempt: Attempt, prompt: string, answer: string, ms: number, timeoutMs?: number) {
  const messages = [
    { role: 'system', content: attempt.brief?.body ?? '' },
    { role: 'user', content: prompt },
  ];
  return converse(attempt, messages, answer, ms, timeoutMs);
}

/** The same with a whole conversation. */
export async function converse(
  attempt: Attempt,
  messages: Message[],
  answer: string,
  ms: number,
  timeoutMs?: number,
) {
  script.set(messages.at(-1)?.content ?? '', { answer, ms });
  const { baseURL, apiKey } = attempt.gateway('openai', 'scripted');
  const send = (retries: number, signal: AbortSignal) =>
    fetch(`${baseURL}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${apiKey}`, 'x-stainless-retry-count': String(retries) },
      body: JSON.stringify({ model: 'scripted-1', messages }),
      signal,
    });

  const response = await (timeoutMs
    ? send(0, AbortSignal.timeout(timeoutMs)).catch(() => send(1, attempt.abortSignal))
    : send(0, attempt.abortSignal));
  if (!response.ok) throw new Error(`The model answered ${response.status}: ${await response.text()}`);
  const { choices } = (await response.json()) as { choices: [{ message: Message }] };
  return choices[0].message.content ?? '';
}
