// An agent whose every prompt is handled by the function in ~/script.mjs. It notes what it is sent in ~/heard.jsonl.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';

const home = (name) => join(homedir(), name);
const { default: script } = await import(home('script.mjs'));
const hear = (entry) => fs.appendFileSync(home('heard.jsonl'), `${JSON.stringify(entry)}\n`);
const promptsSoFar = () => fs.readFileSync(home('heard.jsonl'), 'utf8').match(/^\{"prompt"/gm).length;

const modes = { currentModeId: 'auto', availableModes: ['auto', 'default'].map((id) => ({ id, name: id })) };
const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
  kind,
  optionId: kind,
  name: kind,
}));
const model = {
  id: 'm',
  name: 'Model',
  category: 'model',
  type: 'select',
  currentValue: 'small',
  options: [],
};
let [opened, cancelling] = [];

function open(params) {
  if (fs.existsSync(home('logged-out'))) throw RequestError.authRequired();
  opened = { ...params, mode: 'auto', model: 'small' };
  return { modes, configOptions: [model] };
}

async function askOperator(input) {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
  const [{ command, args, env }] = opened.mcpServers;
  const client = new Client({ name: 'scripted', version: '1' });
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  await client.connect(new StdioClientTransport({ command, args, env: variables }));
  return (await client.callTool({ name: 'ask_operator', arguments: input })).content[0].text;
}

async function prompt({ params: { sessionId, prompt }, client }) {
  const { text } = prompt[0];
  hear({ prompt: text, conversation: sessionId, mode: opened.mode, model: opened.model });
  cancelling = new AbortController();
  const update = (update) => client.notify('session/update', { sessionId, update });
  const tool = (call) =>
    update({ sessionUpdate: 'tool_call', toolCallId: randomUUID(), title: 'A call', ...call });
  const request = (toolCall) =>
    client.request('session/request_permission', {
      sessionId,
      options,
      toolCall: { toolCallId: randomUUID(), ...toolCall },
    });
  const response = await script({
    number: promptsSoFar(),
    text,
    fs,
    home,
    update,
    tool,
    request,
    askOperator,
    cancelled: once(cancelling.signal, 'abort').then(() => ({ stopReason: 'cancelled' })),
    say: (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
    write(path, newText) {
      fs.writeFileSync(path, newText);
      return tool({ kind: 'edit', status: 'completed', content: [{ type: 'diff', path, newText }] });
    },
    /** Resolves with the kind of the option that was chosen. */
    async run(command, description = 'Run it') {
      const call = {
        toolCallId: randomUUID(),
        kind: 'execute',
        title: command,
        rawInput: { command, description },
      };
      const { optionId = 'cancelled' } = (await request(call)).outcome;
      if (optionId === 'allow_once')
        await update({
          sessionUpdate: 'tool_call_update',
          ...call,
          status: 'completed',
          rawOutput: 'It ran',
        });
      return optionId;
    },
    elicit: (message, properties) =>
      client.request('elicitation/create', {
        sessionId,
        mode: 'form',
        message,
        requestedSchema: { properties },
      }),
    fail(...error) {
      throw new RequestError(...error);
    },
    async until(name) {
      while (!fs.existsSync(home(name))) await setTimeout(20);
    },
  });
  return { stopReason: 'end_turn', ...response };
}

const { closed } = agent()
  .onRequest('initialize', () => ({
    protocolVersion: 1,
    agentInfo: { name: process.env.AGENT_NAME ?? 'scripted', version: '1' },
    agentCapabilities: { loadSession: true },
  }))
  .onRequest('session/new', ({ params }) => ({ ...open(params), sessionId: randomUUID() }))
  .onRequest('session/load', async ({ params, client }) => {
    if (fs.existsSync(home('damaged'))) process.exit(1);
    if (fs.existsSync(home('forgetful'))) throw new RequestError(-32603, 'No such conversation');
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'A replay' } };
    await client.notify('session/update', { sessionId: params.sessionId, update });
    return open(params);
  })
  .onRequest('session/set_mode', ({ params }) => void (opened.mode = params.modeId))
  .onRequest(
    'session/set_config_option',
    ({ params }) => ((opened.model = params.value), { configOptions: [] }),
  )
  .onRequest('session/prompt', prompt)
  .onNotification('session/cancel', () => cancelling.abort())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
await closed;
process.exit(0);
