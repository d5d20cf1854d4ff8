import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { type AnyMessage, DEFAULT_MAX_MESSAGE_BYTES, type Stream } from '@agentclientprotocol/sdk';

interface Listeners {
  onMessage: () => void;
  /** Something that is not the protocol, such as a banner. */
  onStray: (text: string) => void;
  /** A line longer than any message may be. Nothing more is read. */
  onFlood: () => void;
}

/**
 * The protocol over a program's standard streams. The SDK's own reader drops a line that it cannot parse, and that line
 * is often all that says why an agent does not work.
 */
export function openWire(
  input: Writable,
  output: Readable,
  { onMessage, onStray, onFlood }: Listeners,
): Stream {
  // A write to an agent that has died fails, and its exit says more.
  input.on('error', () => {});
  const lines = createInterface({ input: output, crlfDelay: Infinity });
  let lineBytes = 0;
  output.on('data', (chunk: Buffer) => {
    lineBytes = chunk.includes('\n') ? 0 : lineBytes + chunk.length;
    if (lineBytes <= DEFAULT_MAX_MESSAGE_BYTES) return;
    onFlood();
    output.destroy();
  });
  return {
    writable: new WritableStream({ write: (message) => void input.write(`${JSON.stringify(message)}\n`) }),
    readable: new ReadableStream({
      start(controller) {
        lines.on('line', (line) => {
          const { stray, message } = split(line);
          if (stray.trim()) onStray(stray);
          if (!message) return;
          onMessage();
          controller.enqueue(message);
        });
      },
      cancel: () => void lines.removeAllListeners('line'),
    }),
  };
}

/** Stray output with no line break of its own stands before the next message, which must not be lost with it. */
function split(line: string): { stray: string; message?: AnyMessage } {
  for (const start of new Set([0, Math.max(0, line.indexOf('{"jsonrpc"'))])) {
    try {
      const value = JSON.parse(line.slice(start)) as AnyMessage | null;
      if (value?.jsonrpc === '2.0') return { stray: line.slice(0, start), message: value };
    } catch {
      // It is stray, at least from here.
    }
  }
  return { stray: line };
}
