import { describe, expect, vi } from 'vitest';
import { aborted, gate, test } from './testing/fixtures';

const outcomes = async (box, task) => (await box.read(task)).attempts.map(({ outcome }) => outcome);

describe('endings', () => {
  test('a result completes the task, after its log and progress', async ({ box, start }) => {
    const task = await box.task();
    await start({
      run(attempt) {
        attempt.log('one');
        attempt.progress('Half-way');
        attempt.log('two');
        return { title: attempt.task.title };
      },
    });
    await expect.poll(() => box.read(task)).toMatchObject({ state: 'done', result: { title: 'A task' } });
    const [attempt] = (await box.read(task)).attempts;
    expect(attempt.progressNote).toBe('Half-way');
    expect((await box.get(`/attempts/${attempt.id}/logs`)).text).toBe('one\ntwo\n');
  });

  test('output that comes faster than it is sent still counts in the log', async ({ box, start }) => {
    const task = await box.task();
    const line = `${'é😀'.repeat(20_001)}\n`;
    await start({
      run(attempt) {
        for (let count = 0; count < 100; count++) attempt.write(line);
      },
    });
    await expect.poll(async () => (await box.read(task)).state).toBe('done');

    const log = await box.get(`/attempts/${(await box.read(task)).attempts[0].id}/logs`);
    expect(log.totalBytes).toBe(100 * Buffer.byteLength(line));
    const kept = log.text.replace(/\n\[[\d,]+ bytes dropped\]\n/, '');
    expect(Buffer.byteLength(kept) + log.droppedBytes).toBe(log.totalBytes);
  });

  test('a throw fails, and block and release do as they say', async ({ box, start }) => {
    const script = [
      () => Promise.reject(new Error('It broke')),
      (attempt) => attempt.release({ retryAfterMs: 0 }),
      (attempt) => attempt.block(`After "${attempt.feedback.at(-1).text}", what?`),
    ];
    const task = await box.task();
    await start({ run: (attempt) => script.shift()(attempt) });
    await expect.poll(() => outcomes(box, task)).toEqual(['failed', 'released', 'blocked']);
    expect((await box.read(task)).block).toMatchObject({
      cause: 'question',
      reason: expect.stringContaining('It broke'),
    });
  });

  test('a result that cannot be stored fails its own attempt, and no other of the batch', async ({
    box,
    start,
  }) => {
    const results = { large: 'x'.repeat(2 ** 20 + 1), bigint: 1n, map: new Map([[1, 2]]), fine: 'fine' };
    const tasks = [];
    for (const title of Object.keys(results)) tasks.push(await box.task({ title, failureLimit: 1 }));
    await start({ concurrency: 4, run: ({ task }) => results[task.title] });
    await expect
      .poll(() => Promise.all(tasks.map(box.read)))
      .toMatchObject([
        { state: 'blocked', lastError: expect.stringContaining('1 MiB') },
        { state: 'blocked', lastError: expect.stringContaining('BigInt') },
        { state: 'blocked', lastError: expect.stringContaining('A Map is not JSON') },
        { state: 'done', result: 'fine' },
      ]);
  });

  test('an attempt spawns a task, and waits for the reply to its signal', async ({ box, start }) => {
    await start({ name: 'judge', queues: [], onSignal: ({ payload }) => payload * 2 });
    const task = await box.task();
    await start({
      async run(attempt) {
        if (attempt.signals.length > 0) return attempt.signals[0].reply;
        await attempt.spawn({ title: 'Later', queue: 'elsewhere' });
        const { id } = await attempt.send({ kind: 'double', to: { daemonName: 'judge' }, payload: 21 });
        return attempt.wait({ signalId: id });
      },
    });
    await expect.poll(() => box.read(task)).toMatchObject({ state: 'done', result: 42 });
    expect(await box.list('/tasks?queue=elsewhere')).toMatchObject([{ title: 'Later' }]);
  });

  test('results that do not fit in the claim are fetched', async ({ box, start }) => {
    const parents = await box.tasks(10);
    const child = await box.task({ dependsOn: parents.map(({ id }) => id) });
    await start({
      async run(attempt) {
        if (attempt.task.id !== child.id) return 'x'.repeat(1_000_000);
        const results = await Promise.all(attempt.dependencies.map((one) => attempt.resultOf(one)));
        return {
          fetched: attempt.dependencies.some((one) => one.resultUrl),
          length: results.join('').length,
        };
      },
    });
    await expect
      .poll(async () => (await box.read(child)).result)
      .toEqual({ fetched: true, length: 10_000_000 });
  });
});

describe('work', () => {
  test('runs as many at once as its concurrency, and settles them in batches', async ({
    box,
    start,
    network,
  }) => {
    await box.tasks(200);
    let [running, most] = [0, 0];
    await start({
      url: network.url,
      concurrency: 50,
      async run() {
        most = Math.max(most, ++running);
        await new Promise(setImmediate);
        running--;
      },
    });
    await expect.poll(() => box.db.task.count({ where: { state: 'done' } })).toBe(200);
    expect(most).toBe(50);
    expect(network.paths.filter((path) => path.endsWith('/settle')).length).toBeLessThan(20);
  });

  test('heartbeats follow the shortest lease', async ({ box, start }) => {
    await start({ concurrency: 2, heartbeatMs: 3_600_000, run: ({ abortSignal }) => aborted(abortSignal) });
    const long = await box.task({ leaseMs: 3_600_000 });
    await expect.poll(() => outcomes(box, long)).toEqual([null]);
    const short = await box.task({ leaseMs: 2400 });
    await expect.poll(() => outcomes(box, short)).toEqual([null]);

    const seen = new Set();
    await expect
      .poll(async () => seen.add((await box.read(short)).attempts[0].leaseExpiresAt).size)
      .toBeGreaterThan(3);
  });

  test('a revoked attempt is aborted, and what it then returns is dropped', async ({ box, start }) => {
    const onEnd = vi.fn();
    await start({ onEnd, run: ({ abortSignal }) => aborted(abortSignal).then(() => 'too late') });
    const task = await box.task();
    await expect.poll(() => outcomes(box, task)).toEqual([null]);
    await box.act('hold', { taskIds: [task.id] });
    await expect.poll(() => onEnd.mock.calls[0]?.[1].outcome).toBe('lost');
    expect(await box.read(task)).toMatchObject({ state: 'blocked', result: null });
  });

  test('a claim and a result whose answers are lost each count once', async ({ box, start, network }) => {
    const toLose = new Set(['poll', 'settle']);
    network.fault = (path) => toLose.delete(path.split('/').at(-1)) && 'lose';
    const task = await box.task();
    const [run, onEnd] = [vi.fn(() => 'done'), vi.fn()];
    await start({ url: network.url, run, onEnd });
    await expect.poll(() => onEnd.mock.calls[0]?.[1].outcome).toBe('completed');
    expect(run).toHaveBeenCalledOnce();
    expect(await outcomes(box, task)).toEqual(['completed']);
  });

  test('a result reached during an outage is reported after it', async ({ box, start, network }) => {
    const [begun, finish] = [gate(), gate()];
    const task = await box.task();
    const daemon = await start({ url: network.url, run: () => (begun.open(), finish.opened) });
    await begun.opened;
    network.fault = () => 'refuse';
    finish.open('kept');
    await expect
      .poll(() => network.paths.filter((path) => path.endsWith('/settle')).length)
      .toBeGreaterThan(1);
    await box.restart();
    network.fault = () => undefined;
    await expect.poll(() => box.read(task)).toMatchObject({ result: 'kept', attemptCount: 1 });
    expect(daemon.notices).toContain('The server answers again.');
  });

  test('too long an outage aborts its attempts, which it releases afterwards', async ({
    box,
    start,
    network,
  }) => {
    const gaveUp = gate();
    const task = await box.task();
    await start({
      url: network.url,
      maxOfflineMs: 2000,
      async run(attempt) {
        if (attempt.task.attemptCount > 1) return;
        network.fault = () => 'refuse';
        await aborted(attempt.abortSignal);
        gaveUp.open();
      },
    });
    await gaveUp.opened;
    network.fault = () => undefined;
    await expect.poll(() => outcomes(box, task)).toEqual(['released', 'completed']);
  });
});

describe('one runner at a time', () => {
  test('a handler is aborted before a lease that cannot be renewed ends', async ({ box, start, network }) => {
    const gaveUp = gate();
    const task = await box.task({ leaseMs: 3000 });
    await start({
      url: network.url,
      async run({ abortSignal }) {
        network.fault = () => 'hang';
        await aborted(abortSignal);
        gaveUp.open({ at: box.services.clock.now(), reason: abortSignal.reason.message });
      },
    });
    const { at, reason } = await gaveUp.opened;
    expect(reason).toContain('could not renew the lease of 3 s');
    expect(+at).toBeLessThan(Date.parse((await box.read(task)).attempts[0].leaseExpiresAt));
  });

  test('a revoked handler that hangs keeps its task, but neither its place nor its daemon', async ({
    box,
    start,
  }) => {
    const finish = gate();
    const hung = await box.task({ title: 'Hangs' });
    const daemon = await start({
      run: ({ task }) => task.attemptCount === 1 && task.title === 'Hangs' && finish.opened,
    });
    await expect.poll(() => outcomes(box, hung)).toEqual([null]);
    await box.act('retarget', { taskIds: [hung.id], to: { queue: 'work' } });
    const other = await box.task();
    await expect.poll(() => outcomes(box, other)).toEqual(['completed']);
    expect(await outcomes(box, hung)).toEqual(['revoked']);
    expect(daemon.notices.at(-1)).toContain('has ignored its abortSignal');

    await box.act('drain', { daemonIds: [daemon.id], restart: true });
    await daemon.finished;
    expect(await box.claim(await box.daemon('next'))).toBeUndefined();
  });

  test('a revoked task runs again as soon as its handler has returned', async ({ box, start }) => {
    const task = await box.task({ leaseMs: 3_600_000 });
    await start({ run: ({ task, abortSignal }) => task.attemptCount === 1 && aborted(abortSignal) });
    await expect.poll(() => outcomes(box, task)).toEqual([null]);
    await box.act('retarget', { taskIds: [task.id], to: { queue: 'work' } });
    await expect.poll(() => outcomes(box, task)).toEqual(['revoked', 'completed']);
  });

  test.for(['revoked', 'too large'])(
    'a signal reaches the retry of an attempt whose result was %s',
    async (fate, { box, start }) => {
      const task = await box.task();
      const signal = await box.signal({ taskId: task.id }, { payload: 'Use eu-west' });
      await start({
        heartbeatMs: 60_000,
        async run({ task, signals }) {
          if (task.attemptCount > 1) return signals.map(({ payload }) => payload);
          if (fate === 'too large') return 'x'.repeat(2 ** 20);
          await box.act('retarget', { taskIds: [task.id], to: { queue: 'work' } });
        },
      });
      await expect.poll(() => box.read(task)).toMatchObject({ state: 'done', result: ['Use eu-west'] });
      expect((await box.read(signal)).state).toBe('acked');
    },
  );
});

test("what a handler says is masked with its environment's secrets", async ({
  box,
  start,
  onTestFinished,
}) => {
  const key = 'a-key-of-the-host';
  vi.stubEnv('SEARCH_API_KEY', key);
  vi.stubEnv('TEAM_KEY', 'payments');
  onTestFinished(() => void vi.unstubAllEnvs());
  const task = await box.task();
  await start({
    async run(attempt) {
      for (const character of key) attempt.write(character);
      await attempt.spawn({ title: key, queue: 'payments' });
      return { [key]: [key] };
    },
  });
  await expect.poll(async () => (await box.read(task)).result).toEqual({ '[masked]': ['[masked]'] });
  expect((await box.get(`/attempts/${(await box.read(task)).attempts[0].id}/logs`)).text).toBe('[masked]');
  expect(await box.list('/tasks?queue=payments')).toMatchObject([{ title: '[masked]' }]);
});

describe('leaving', () => {
  test('stop lets an attempt finish, and claims no other', async ({ box, start }) => {
    const [begun, finish] = [gate(), gate()];
    const [first, second] = await box.tasks(2);
    const daemon = await start({ graceMs: 100_000, run: () => (begun.open(), finish.opened) });
    await begun.opened;
    const stopped = daemon.stop();
    finish.open();
    await stopped;
    expect([await outcomes(box, first), await outcomes(box, second)]).toEqual([['completed'], []]);
    expect((await box.read(daemon)).state).toBe('stopped');
  });

  test('stop releases an attempt that outlasts the grace, even one that ignores its abort', async ({
    box,
    start,
  }) => {
    const task = await box.task();
    const daemon = await start({ run: () => new Promise(() => {}) });
    await expect.poll(() => outcomes(box, task)).toEqual([null]);
    await daemon.stop(3000);
    await expect
      .poll(() => box.read(task))
      .toMatchObject({ state: 'ready', attempts: [{ outcome: 'released' }] });
  });

  test('a superseded daemon finishes what it holds, and exits', async ({ box, start }) => {
    const finish = gate();
    const task = await box.task();
    const old = await start({ run: () => finish.opened });
    await expect.poll(() => outcomes(box, task)).toEqual([null]);
    await start({});
    await expect.poll(() => old.notices.at(-1)).toContain('Superseded');
    finish.open('by the old one');
    await old.finished;
    expect((await box.read(task)).result).toBe('by the old one');
  });

  test('a drained daemon idles until it is resumed, and with restart it exits', async ({ box, start }) => {
    const daemon = await start({});
    await box.act('drain', { daemonIds: [daemon.id] });
    const task = await box.task();
    await expect.poll(() => daemon.notices.at(-1)).toContain('Drained');
    expect(await outcomes(box, task)).toEqual([]);
    await box.act('resume', { daemonIds: [daemon.id] });
    await expect.poll(() => outcomes(box, task)).toEqual(['completed']);
    await box.act('drain', { daemonIds: [daemon.id], restart: true });
    await daemon.finished;
  });

  test('a daemon whose token is revoked ends with that error', async ({ box, start }) => {
    const daemon = await start({});
    const token = (await box.list('/tokens')).find(({ name }) => name === 'fleet');
    await box.post(`/tokens/${token.id}/revoke`);
    await box.task();
    await expect(daemon.finished).rejects.toMatchObject({ code: 'unauthenticated' });
  });
});

describe('signals', () => {
  test('one that is delivered twice is handled once', async ({ box, start }) => {
    const finish = gate();
    const onSignal = vi.fn(() => finish.opened);
    await start({ onSignal });
    const signal = await box.signal({ daemonName: 'worker' });
    await expect.poll(() => onSignal.mock.calls.length).toBe(1);
    await box.act('poke', { signalIds: [signal.id] });
    await expect.poll(() => box.read(signal)).toMatchObject({ deliveries: 2 });
    finish.open('the reply');
    await expect.poll(() => box.read(signal)).toMatchObject({ state: 'acked', reply: 'the reply' });
    expect(onSignal).toHaveBeenCalledOnce();
  });

  test('one whose handler throws stays open, and is handled when it comes again', async ({ box, start }) => {
    const daemon = await start({ onSignal: vi.fn().mockRejectedValueOnce(new Error('Not yet')) });
    const signal = await box.signal({ queue: 'work' });
    await expect.poll(() => daemon.notices.at(-1)).toContain('Not yet');
    expect((await box.read(signal)).state).toBe('delivered');
    await box.act('poke', { signalIds: [signal.id] });
    await expect.poll(() => box.read(signal)).toMatchObject({ state: 'acked' });
  });

  test("a full daemon still hears its task's signals, and answers pokes", async ({ box, start }) => {
    const task = await box.task();
    const daemon = await start({
      run: (attempt) => new Promise((resolve) => attempt.onSignal(({ payload }) => resolve(payload))),
    });
    await expect.poll(() => outcomes(box, task)).toEqual([null]);
    await box.act('poke', { daemonIds: [daemon.id] });
    await expect
      .poll(() => box.list('/signals?kind=poke'))
      .toMatchObject([{ reply: { running: [{ taskId: task.id }] } }]);

    const signal = await box.signal({ taskId: task.id }, { payload: 'heard' });
    await expect.poll(() => box.read(task)).toMatchObject({ result: 'heard' });
    expect((await box.read(signal)).state).toBe('acked');
  });
});
