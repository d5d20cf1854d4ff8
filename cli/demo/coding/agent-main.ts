// The demo's coding agent. It speaks the Agent Client Protocol and really edits and runs, but follows a script.
import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import {
  agent,
  type AgentContext,
  ndJsonStream,
  PROTOCOL_VERSION,
  type SessionUpdate,
  type ToolCall,
} from '@agentclientprotocol/sdk';
import { discount, type Edit, priceListCommand, rounding, task } from './shop';

const paceMs = 250;
const read = (path: string) => readFileSync(path, 'utf8');

class Prompt {
  constructor(
    private readonly client: AgentContext,
    private readonly sessionId: string,
  ) {}

  /** What it does next follows from the files, so it can be stopped and resumed anywhere. */
  async play(text: string): Promise<void> {
    const price = read('src/price.js');
    if (text.includes('## Task') && !text.includes(task.title))
      return this.#say(
        'A scripted agent of the demo took this task. It knows only its own, and changed nothing.',
      );

    if (!price.includes('bulk')) {
      await this.#say('I will look at how a total is worked out.');
      await this.#tool(
        { name: 'read', kind: 'read', title: 'Read src/price.js', rawInput: { path: 'src/price.js' } },
        () => price,
      );
      for (const edit of discount) await this.#edit(edit);
      await this.#say('The price list is generated, so I will run its script.');
    } else if (!price.includes('Math.round') && text.includes('whole number of cents')) {
      await this.#say('The check is right: 15% off leaves fractions of a cent. I will round the total.');
      await this.#edit(rounding);
    } else if (text.includes('### From the reviewer')) {
      const [, words = ''] = /^> (.*)/m.exec(text.slice(text.lastIndexOf('### From the reviewer'))) ?? [];
      await this.#edit([
        'src/price.js',
        'const bulk',
        `// From the review: ${words.replace(/[\u2028\u2029]/g, ' ')}\nconst bulk`,
      ]);
      return this.#say(
        'I follow a script, so I have noted your comment in `src/price.js`. A real agent would act on it.',
      );
    }

    const list = (await this.#run(priceListCommand))
      ? '`PRICES.md` is up to date.'
      : `I was not allowed to run \`${priceListCommand}\`, so \`PRICES.md\` is out of date.`;
    const rounded = read('src/price.js').includes('Math.round') ? ', rounded to whole cents' : '';
    await this.#say(
      `Orders of ten or more now get 15% off${rounded}, with a test on each side of the limit. ${list}`,
    );
  }

  async #update(update: SessionUpdate): Promise<void> {
    await this.client.notify('session/update', { sessionId: this.sessionId, update });
    await setTimeout(paceMs);
  }

  #say(text: string): Promise<void> {
    return this.#update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  }

  /** Asks for every call, and leaves it to the daemon's rules which of them a person sees. */
  async #tool(call: Omit<ToolCall, 'toolCallId'>, work: () => string): Promise<boolean> {
    const toolCall = { ...call, toolCallId: randomUUID() };
    const { outcome } = await this.client.request('session/request_permission', {
      sessionId: this.sessionId,
      toolCall,
      options: [
        { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
        { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
      ],
    });
    if (outcome.outcome === 'cancelled') throw new Error('Cancelled');
    if (outcome.optionId !== 'allow') return false;
    const { toolCallId } = toolCall;
    await this.#update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: 'completed',
      rawOutput: work(),
    });
    return true;
  }

  #edit([name, from, to]: Edit): Promise<boolean> {
    const [path, oldText] = [resolve(name), read(name)];
    const newText = oldText.replace(from, () => to);
    const content = [{ type: 'diff' as const, path, oldText, newText }];
    return this.#tool(
      { name: 'edit', kind: 'edit', title: `Edit ${name}`, rawInput: { path: name, from, to }, content },
      () => {
        writeFileSync(path, newText);
        return `Changed ${name}`;
      },
    );
  }

  #run(command: string): Promise<boolean> {
    const call = { name: 'shell', kind: 'execute' as const, title: command, rawInput: { command } };
    return this.#tool(call, () => execSync(command, { encoding: 'utf8' }));
  }
}

await agent({ name: 'demo' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { loadSession: true },
  }))
  .onRequest('session/new', () => ({ sessionId: randomUUID() }))
  .onRequest('session/load', () => ({}))
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    await new Prompt(client, sessionId).play(
      prompt.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    );
    return { stopReason: 'end_turn' };
  })
  .connect(
    ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
  ).closed;
