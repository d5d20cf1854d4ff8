// What the gateway adds to a call, and whether finished calls stay in its memory.
//
//   npm run build -- --server && npx tsx bench/gateway.ts
//
// It starts a real server on the embedded database, or on the empty one that DATABASE_URL names. The upstream
// answers at once, and direct and proxied calls take turns, so that a busy machine slows both.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { request } from 'undici';
import { Client } from '../sdk';

const [warmUpCalls, timedCalls, rounds, roundCalls] = [100, 100, 4, 250];
const token = 'the-benchmarks-token';

const usage = { prompt_tokens: 1000, completion_tokens: 200 };
const message = { role: 'assistant', content: 'word '.repeat(200) };
const plain = JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }], usage });
const word = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: 'word ' } }] })}\n\n`;
const rest = `${word.repeat(199)}data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`;

const upstream = createServer((request, response) => {
  void text(request).then((body) => {
    if (!body.includes('"stream":true')) return response.end(plain);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(word, () => response.end(rest));
  });
});
await once(upstream.listen(0, '127.0.0.1'), 'listening');
const direct = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;

const memoryProbe = `process.on('message', () => { gc(); gc(); process.send(process.memoryUsage()); })`;
const dataDir = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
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
  await client.tasks.create({ title: 'Call a model', queue: 'bench', leaseMs: 3_600_000 });
  const daemon = await client.daemons.register({ name: 'bench', queues: ['bench'] });
  const [claim] = (await client.daemons.poll(daemon.id)).claims;
  await measure(`${url}/gateway/mock`, claim?.token ?? '');
} finally {
  server.kill();
  await exited;
  upstream.close();
  rmSync(dataDir, { recursive: true, force: true });
}

async function measure(gateway: string, apiKey: string): Promise<void> {
  let sent = 0;
  async function call(base: string, stream: boolean, promptKiB: number) {
    const content = `${sent++} ${'abc '.repeat(256 * promptKiB)}`;
    const json = JSON.stringify({ model: 'mock-1', stream, messages: [{ role: 'user', content }] });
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
  }

  console.log(
    `${process.env.DATABASE_URL ? 'PostgreSQL' : 'Embedded'}, ${cpus().length} × ${cpus()[0]?.model}`,
  );
  for (let done = 0; done < warmUpCalls; done++) await call(gateway, done % 2 === 0, 4);

  const times: Record<string, object> = {};
  for (const [stream, promptKiB] of [
    [false, 4],
    [true, 4],
    [true, 256],
  ] as const) {
    const pairs = [];
    while (pairs.length < timedCalls)
      pairs.push({
        own: await call(direct, stream, promptKiB),
        ours: await call(gateway, stream, promptKiB),
      });
    const added = pairs.map(({ own, ours }) => ours.firstMs - own.firstMs);
    times[`${stream ? 'stream' : 'plain'}, ${promptKiB} KiB prompt`] = {
      'direct first byte': percentile(
        pairs.map(({ own }) => own.firstMs),
        0.5,
      ),
      'added, median': percentile(added, 0.5),
      'added, p95': percentile(added, 0.95),
      'added to the end, median': percentile(
        pairs.map(({ own, ours }) => ours.endMs - own.endMs),
        0.5,
      ),
    };
  }
  console.log('Milliseconds to the first byte of the body:');
  console.table(times);

  const memory: Record<string, object> = {};
  for (let round = 0; round <= rounds; round++) {
    for (let done = 0; round > 0 && done < roundCalls; done++) await call(gateway, done % 2 === 0, 4);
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
