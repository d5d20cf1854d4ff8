// What the gateway adds to a call, with caps and loop detection on, and whether finished calls stay in its memory.
//
//   npm run build -- --server && npx tsx bench/gateway.ts [first-byte] [memory]
//
// It starts a real server on the embedded database, or on the empty one that DATABASE_URL names. The upstream
// answers at once, and direct and proxied calls take turns, so that a busy machine slows both.
import { fork } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { request } from 'undici';
import { Client } from '../sdk';

const [warmUpCalls, timedCalls, rounds, roundCalls] = [200, 100, 4, 250];
const parts = process.argv.length > 2 ? process.argv.slice(2) : ['first-byte', 'memory'];
const token = 'the-benchmarks-token';

const usage = { prompt_tokens: 1000, completion_tokens: 200 };
const message = { role: 'assistant', content: 'word '.repeat(200) };
const plain = JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }], usage });
const word = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: 'word ' } }] })}\n\n`;
const rest = `${word.repeat(199)}data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`;

const upstream = createServer((request, response) => {
  void buffer(request).then((body) => {
    if (!body.includes('"stream":true')) return response.end(plain);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(word, () => response.end(rest));
  });
});
await once(upstream.listen(0, '127.0.0.1'), 'listening');
const direct = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;

const memoryProbe = `process.on('message', () => { gc(); gc(); process.send(process.memoryUsage()); })`;
const dataDir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
const prices = join(dataDir, 'prices.json');
writeFileSync(prices, JSON.stringify({ 'mock-1': { input: 10, output: 50 } }));
const server = fork(
  new URL('../bin/signalbox.js', import.meta.url),
  ['serve', '--port', '0', '--data-dir', dataDir],
  {
    execArgv: ['--expose-gc', '--import', `data:text/javascript,${memoryProbe}`],
    env: {
      NODE_ENV: 'production',
      DATABASE_URL: process.env.DATABASE_URL,
      SIGNALBOX_ADMIN_TOKEN: token,
      SIGNALBOX_UPSTREAM_MOCK_URL: direct,
      SIGNALBOX_PRICES: prices,
    },
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  },
);
const exited = once(server, 'exit');

try {
  const [greeting] = (await Promise.race([server.stdout && once(server.stdout, 'data'), exited])) as [
    unknown,
  ];
  const url = /http\S+/.exec(String(greeting))?.[0];
  if (!url) throw new Error('The server did not start.');
  const client = new Client({ url, token });
  const caps = { maxCostUsd: 100_000, maxTokens: 1e9 };
  const tasks = [{ title: 'Call a model', queue: 'bench', leaseMs: 3_600_000, ...caps }];
  await client.briefs.create({ title: 'Bench', body: 'Call a model', tasks, ...caps });
  const daemon = await client.daemons.register({ name: 'bench', queues: ['bench'] });
  const [claim] = (await client.daemons.poll(daemon.id)).claims;
  const agent = agentOf(claim?.token ?? '');
  const gateway = `${url}/gateway/mock`;
  console.log(
    `${process.env.DATABASE_URL ? 'PostgreSQL' : 'Embedded'}, ${cpus().length} × ${cpus()[0]?.model}`,
  );
  for (let done = 0; done < warmUpCalls; done++) await agent.call(gateway, agent.next(done % 2 === 0, 4));
  if (parts.includes('first-byte')) await measureTimes(agent, gateway);
  if (parts.includes('memory')) await measureMemory(agent, gateway);
} finally {
  server.kill();
  await exited;
  upstream.close();
  rmSync(dataDir, { recursive: true, force: true });
}

/** An agent whose every request ends in a new tool call and its result, which is what loop detection reads. */
function agentOf(apiKey: string) {
  let sent = 0;
  function turn(number: number) {
    const [id, content] = [
      `call_${number}`,
      `Part ${number.toString(36)}: ${'a "line" of it\n'.repeat(110)}`,
    ];
    const read = { name: 'read', arguments: JSON.stringify({ file: `part-${number}.txt` }) };
    return [
      { role: 'assistant', content: null, tool_calls: [{ id, type: 'function', function: read }] },
      { role: 'tool', tool_call_id: id, content },
    ];
  }
  return {
    /** A turn is about 2 KiB, and the oldest is trimmed. */
    next(stream: boolean, promptKiB: number): Buffer {
      sent++;
      const turns = Array.from({ length: promptKiB / 2 }, (_, index) => turn(sent + index)).flat();
      const messages = [{ role: 'user', content: 'Read it all.' }, ...turns];
      return Buffer.from(JSON.stringify({ model: 'mock-1', stream, messages }));
    },
    async call(base: string, json: Buffer) {
      const startMs = performance.now();
      const { statusCode, body } = await request(`${base}/v1/chat/completions`, {
        method: 'POST',
        headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' },
        body: json,
      });
      if (statusCode !== 200) throw new Error(await body.text());
      let firstMs = 0;
      await once(
        body.on('data', () => (firstMs ||= performance.now() - startMs)),
        'end',
      );
      return { firstMs, endMs: performance.now() - startMs };
    },
  };
}
type Agent = ReturnType<typeof agentOf>;

/** The least that a gateway must do with a request that it has received: parse it, and hash it to know its retry. */
function readingMs(json: Buffer): number {
  const startMs = performance.now();
  JSON.parse(json.toString());
  createHash('sha256').update(json).digest();
  return performance.now() - startMs;
}

async function measureTimes(agent: Agent, gateway: string): Promise<void> {
  const times: Record<string, object> = {};
  for (const [stream, promptKiB] of [
    [false, 4],
    [true, 4],
    [true, 40],
    [true, 400],
  ] as const) {
    const columns = {
      own: [] as number[],
      reading: [] as number[],
      first: [] as number[],
      end: [] as number[],
    };
    for (let done = 0; done < timedCalls; done++) {
      const json = agent.next(stream, promptKiB);
      const [own, ours] = [await agent.call(direct, json), await agent.call(gateway, json)];
      columns.own.push(own.firstMs);
      columns.reading.push(readingMs(json));
      columns.first.push(ours.firstMs - own.firstMs);
      columns.end.push(ours.endMs - own.endMs);
    }
    times[`${stream ? 'stream' : 'plain'}, ${promptKiB} KiB`] = {
      direct: percentile(columns.own, 0.5),
      'parse and hash': percentile(columns.reading, 0.5),
      'added, p10': percentile(columns.first, 0.1),
      'added, median': percentile(columns.first, 0.5),
      'added, p95': percentile(columns.first, 0.95),
      'added to the end': percentile(columns.end, 0.5),
    };
  }
  console.log('Milliseconds to the first byte of the body. Columns that name no other are medians:');
  console.table(times);
}

async function measureMemory(agent: Agent, gateway: string): Promise<void> {
  const memory: Record<string, object> = {};
  for (let round = 0; round <= rounds; round++) {
    for (let done = 0; round > 0 && done < roundCalls; done++)
      await agent.call(gateway, agent.next(done % 2 === 0, 4));
    server.send('measure');
    const [{ heapUsed, external, rss }] = (await once(server, 'message')) as [NodeJS.MemoryUsage];
    memory[`${round * roundCalls} more calls`] = {
      heap: toMiB(heapUsed),
      buffers: toMiB(external),
      resident: toMiB(rss),
    };
  }
  console.log("The server's memory in MiB, after garbage collection:");
  console.table(memory);
}

function percentile(values: number[], share: number): number {
  return Number(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]?.toFixed(1));
}

function toMiB(bytes: number): number {
  return Number((bytes / 2 ** 20).toFixed(1));
}
