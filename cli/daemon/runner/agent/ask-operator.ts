import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { McpServer as GivenServer } from '@agentclientprotocol/sdk';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import { version } from '../../../../package.json';
import { limits } from '../../../../server/model/limits';

export const aboutAskOperator =
  'Nobody watches this conversation as it runs. If you need a decision or a fact that only a person has, call the tool `ask_operator` of the MCP server `signalbox`. Your last message is the result of the task.';

/**
 * The program that the agent starts as its MCP server, since standard streams are the one transport that every agent
 * has. It joins them to the daemon, which alone may ask in the attempt's name.
 */
const relay = `
const socket = require('node:net').connect(process.env.SIGNALBOX_ASK_PORT, '127.0.0.1');
socket.write(process.env.SIGNALBOX_ASK_PASS);
process.stdin.pipe(socket).on('close', () => process.exit()).pipe(process.stdout);`;

type Ask = (question: string, options: string[]) => Promise<string>;

/** Serves the tool for one attempt. `given` is what the agent needs in order to reach it. */
export async function serveAskOperator(ask: Ask): Promise<{ given: GivenServer; close: () => void }> {
  const pass = randomBytes(24).toString('hex');
  const sockets = new Set<Socket>();
  const listener = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    socket.on('readable', function admit() {
      const offered = socket.read(pass.length) as Buffer | null;
      if (!offered) return;
      socket.off('readable', admit);
      if (offered.toString() === pass) void toolServer(ask).connect(new StdioServerTransport(socket, socket));
      else socket.destroy();
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');

  const env = [
    { name: 'SIGNALBOX_ASK_PORT', value: String((listener.address() as AddressInfo).port) },
    { name: 'SIGNALBOX_ASK_PASS', value: pass },
  ];
  return {
    given: { name: 'signalbox', command: process.execPath, args: ['-e', relay], env },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function toolServer(ask: Ask): McpServer {
  const server = new McpServer({ name: 'signalbox', version });
  server.registerTool(
    'ask_operator',
    {
      description:
        'Asks the people who oversee this task, and returns their answer. They see only the question, so make it complete.',
      inputSchema: {
        question: z.string().trim().min(1).max(limits.proseLength),
        options: z
          .array(z.string())
          .optional()
          .describe('Answers to choose from. They may also write their own'),
      },
    },
    async ({ question, options = [] }) => ({
      content: [{ type: 'text', text: await ask(question, options) }],
    }),
  );
  return server;
}
