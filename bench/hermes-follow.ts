// What following a Hermes board costs at two sizes of history, and how soon a change shows.
//
//   npm run build -- --server && npx tsx bench/hermes-follow.ts
//
// Each size gets a real server on the embedded database. They idle side by side, so that a busy machine slows all.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from '../sdk';
import type { Attached } from '../server/model/source';
import { createKanban } from '../server/sources/hermes/testing/kanban.js';

const sizes = [0, 10_000, 100_000];
const eventsPerTask = 20;
/** The embedded database vacuums and analyses a new mirror once, within a minute, which is a cost of attaching. */
const settleMs = 65_000;
const [idleMs, changes] = [30_000, 20];
const token = 'the-benchmarks-token';

const probe = `process.on('message', (collect) => { if (collect) gc(); const { user, system } = process.cpuUsage();
  process.send({ cpuMs: (user + system) / 1000, heapBytes: process.memoryUsage().heapUsed }); })`;
const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
const stops: (() => Promise<unknown>)[] = [];

/** Finished tasks of two runs each, and one that runs. */
function buildBoard(events: number) {
  const board = createKanban(join(folder, `${events}/kanban.db`));
  board.transaction(() => {
    for (let number = 0; number < events / eventsPerTask; number++) {
      const id = `t_${number}`;
      board
        .add(id, { body: 'word '.repeat(100) })
        .claim(id)
        .crash(id)
        .claim(id);
      for (let beats = 7; beats < eventsPerTask; beats++)
        board.event(id, 'heartbeat', { note: 'Still going' });
      board.complete(id);
    }
    board.add('running').claim('running');
  });
  return board;
}

async function start(events: number) {
  const args = ['serve', '--port', '0', '--data-dir', join(folder, `data-${events}`)];
  const server = fork(new URL('../bin/signalbox.js', import.meta.url), args, {
    execArgv: ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(probe)}`],
    env: { SIGNALBOX_ADMIN_TOKEN: token } as unknown as NodeJS.ProcessEnv,
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const exited = once(server, 'exit');
  stops.push(() => (server.kill('SIGKILL'), exited));
  const url = /http\S+/.exec(
    String(await Promise.race([server.stdout && once(server.stdout, 'data'), exited])),
  )?.[0];
  if (!url) throw new Error('The server did not start.');
  const client = new Client({ url, token, timeoutMs: 600_000 });

  async function usage(collect = false) {
    server.send(collect);
    return ((await once(server, 'message')) as [{ cpuMs: number; heapBytes: number }])[0];
  }
  if (events === 0) return { client, usage };

  const board = buildBoard(events);
  const startedAt = performance.now();
  const { items } = await client.post<Attached>('/sources/attach', { kind: 'hermes', path: board.path });
  if ((items[0]?.counts.events ?? 0) < events) throw new Error('The board was not mirrored whole.');
  return { client, usage, board, attachMs: performance.now() - startedAt };
}

/** From a commit on the board until the API shows it. The pauses vary, so that no phase of the timer is favoured. */
async function delaysMs({ client, board }: Awaited<ReturnType<typeof start>>): Promise<number[]> {
  const delays = [];
  for (let number = 0; board && number < changes; number++) {
    await setTimeout((number * 137) % 400);
    board.add(`new_${number}`, { assignee: `queue-${number}` });
    const startedAt = performance.now();
    while ((await client.tasks.list({ state: 'ready', queue: `queue-${number}` })).items.length === 0)
      await setTimeout(20);
    delays.push(Math.round(performance.now() - startedAt));
  }
  return delays.sort((a, b) => a - b);
}

try {
  const servers = [];
  for (const events of sizes) servers.push(await start(events));
  const heaps = await Promise.all(servers.map(({ usage }) => usage(true)));
  await setTimeout(settleMs);
  const before = await Promise.all(servers.map(({ usage }) => usage()));
  await setTimeout(idleMs);
  const after = await Promise.all(servers.map(({ usage }) => usage()));
  const idle = after.map(({ cpuMs }, at) => (cpuMs - (before[at]?.cpuMs ?? 0)) / (idleMs / 1000));

  const rows: Record<string, object> = {};
  for (const [at, server] of servers.entries()) {
    const delays = await delaysMs(server);
    rows[sizes[at] ? `${sizes[at].toLocaleString('en')} events` : 'no board'] = {
      'idle CPU, ms/s': Number(idle[at]?.toFixed(1)),
      'heap, MB': Math.round((heaps[at]?.heapBytes ?? 0) / 1e6),
      ...(server.attachMs && {
        'attach, s': Number((server.attachMs / 1000).toFixed(1)),
        'change, median ms': delays[changes / 2],
        'change, slowest ms': delays.at(-1),
      }),
    };
  }
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
  console.table(rows);
  console.log(
    `Idle, 100,000 events cost ${((idle[2] ?? 0) / (idle[1] ?? 0)).toFixed(2)} times what 10,000 do.`,
  );
} finally {
  await Promise.all(stops.map((stop) => stop()));
  rmSync(folder, { recursive: true, force: true });
}
