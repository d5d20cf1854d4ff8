import { describe, expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

const hours = 60 * minutes;

describe('a daemon that has stopped asking for work', () => {
  test('is named, and told to exit by its next heartbeat', async ({ box, triage }) => {
    const daemon = await box.daemon();
    await box.poll(daemon);
    const task = await box.task();
    await triage.pass(4 * minutes, daemon);
    await triage.expectNone();
    await triage.pass(2 * minutes, daemon);

    const finding = await triage.only('not_claiming');
    expect(await triage.why(task)).toMatchObject({
      verdict: 'stuck',
      finding: { daemons: [{ name: 'worker' }] },
    });
    await triage.press(finding);
    expect((await box.heartbeat(daemon)).exit).toBe(true);
    expect(await triage.only('no_daemon')).toMatchObject({
      summary: 'Nobody is taking work from queue "work": worker is still there, though told to restart',
      remedies: [{ label: 'Hold the task' }],
      advice: { command: 'signalbox daemon --queue work --name worker -- COMMAND' },
    });
    expect((await box.run(await box.daemon())).id).toBe(task.id);
    await triage.expectNone();
  });

  test.for([
    [1, []],
    [3, ['not_claiming']],
  ])('while it holds one task of %i', async ([maxTasks, causes], { box, triage }) => {
    const daemon = await box.daemon();
    await box.task({ leaseMs: hours });
    await box.poll(daemon, { maxTasks });
    await box.task();
    await box.advance(10 * minutes);
    await box.heartbeat(daemon);
    expect((await triage.all()).map(({ cause }) => cause)).toEqual(causes);
  });
});

describe('tasks that time out', () => {
  async function work(box, triage, daemon) {
    // By then the leases of attempts that timed out have ended, so their tasks can be claimed.
    await triage.pass(2 * minutes, daemon);
    const { claims } = await box.poll(daemon, { maxTasks: 20 });
    await triage.pass(15_000, daemon);
    return claims;
  }

  test('are first offered a longer timeout, with which they finish', async ({ box, triage }) => {
    const daemon = await box.daemon();
    await box.task({ timeoutMs: 10_000, failureLimit: 1 });
    await work(box, triage, daemon);
    await triage.press(await triage.only('breaker_open'));
    const [claim] = await work(box, triage, daemon);
    await box.end(claim, 'complete');
    await triage.expectNone();
  });

  test('are offered it also when they have paused their queue', async ({ box, triage }) => {
    const daemon = await box.daemon();
    await box.tasks(10, { timeoutMs: 10_000, failureLimit: 1 });
    await work(box, triage, daemon);
    await triage.press(await triage.only('queue_paused'), 'Lengthen the timeout');
    await triage.press(await triage.only('queue_paused'));
    for (const claim of await work(box, triage, daemon)) await box.end(claim, 'complete');
    expect(await box.list('/tasks?state=done')).toHaveLength(10);
  });
});

describe('results that come after their lease', () => {
  async function reportLate(box, daemon, maxTasks = 1) {
    const { claims } = await box.poll(daemon, { maxTasks });
    await box.advance(700);
    await box.sweep();
    for (const claim of claims) await expect(box.end(claim, 'complete')).rejects.toThrow(/has ended/);
  }

  test('three times are cured by a longer lease, also for the tasks to come', async ({ box, triage }) => {
    const daemon = await box.daemon();
    const [task] = await box.tasks(3, { leaseMs: 500 });
    for (let n = 0; n < 3; n++) {
      await triage.expectNone();
      await reportLate(box, daemon);
    }
    const finding = await triage.only('lease_too_short');
    expect(finding).toMatchObject({ taskIds: [task.id], remedies: [{ label: 'Lengthen the lease' }] });
    await triage.press(finding);
    await triage.expectNone();

    const { claims } = await box.poll(daemon, { maxTasks: 3 });
    await box.advance(700);
    await box.sweep();
    for (const claim of claims) await box.end(claim, 'complete');
    expect(await box.list('/tasks?state=done')).toHaveLength(3);
  });

  test('all at once are a hiccup, until it happens again', async ({ box, triage }) => {
    const daemon = await box.daemon();
    await box.tasks(4, { leaseMs: 500 });
    await reportLate(box, daemon, 4);
    await triage.expectNone();
    await reportLate(box, daemon, 4);
    await triage.press(await triage.only('lease_too_short'));
    expect((await box.poll(daemon, { maxTasks: 4 })).claims).toHaveLength(4);
  });

  test('are also seen where the daemon gives up by itself', async ({ box, triage }) => {
    const [daemon] = [await box.daemon(), await box.task({ leaseMs: 500, maxAttempts: 3 })];
    for (let n = 0; n < 3; n++) await box.run(daemon, 'release', { interruption: 'lease' });
    await triage.press(await triage.only('lease_too_short'));
    expect((await box.claim(daemon)).leaseMs).toBe(5000);
  });
});

describe('an attempt that has run for three hours', () => {
  async function runLong(box, usualMs, noteAt) {
    const daemon = await box.daemon();
    await box.tasks(4, { leaseMs: 24 * hours });
    const { claims } = await box.poll(daemon, { maxTasks: 3 });
    await box.advance(usualMs);
    for (const claim of claims) await box.end(claim, 'complete');
    const claim = await box.claim(daemon);
    for (let step = 1; step <= 9; step++) {
      await box.advance(20 * minutes);
      await box.end(claim, 'progress', { note: noteAt(step) });
    }
    return daemon;
  }

  test.for(['Revoke', 'Allow'])(
    'among quick ones is a finding, until "%s"',
    async (label, { box, triage }) => {
      await runLong(box, 2 * minutes, (step) => `Trying approach ${step}`);
      const finding = await triage.only('long_running');
      expect(finding.summary).toBe('"Task 4" has run for 3 h, where tasks of queue "work" usually take 2 m');
      await triage.press(finding, label);
      await triage.expectNone();
    },
  );

  test('among slow ones is none', async ({ box, triage }) => {
    await runLong(box, 90 * minutes, (step) => `Trying approach ${step}`);
    await triage.expectNone();
  });

  test('and counts up toward its end is none', async ({ box, triage }) => {
    await runLong(box, 2 * minutes, (step) => `Migrated ${step},000 of 12,000 rows`);
    await triage.expectNone();
  });
});

describe('a backlog', () => {
  /** One daemon finishes a task every `stepMs`, while `arrive` adds others. Answers with the causes ever found. */
  async function work(box, triage, { stepMs = 5 * minutes, steps = 14, arrive = () => {} }) {
    const daemon = await box.daemon();
    await box.tasks(20, { leaseMs: 24 * hours });
    const causes = new Set();
    let claim = await box.claim(daemon);
    for (let step = 0; step < steps; step++) {
      await box.advance(stepMs);
      await arrive(step);
      await box.end(claim, 'complete');
      claim = await box.claim(daemon);
      for (const { cause } of await triage.all()) causes.add(cause);
    }
    return [...causes];
  }

  test.for([
    ['is worked off', {}, []],
    ['is worked off slowly', { stepMs: 50 * minutes, steps: 4 }, []],
    ['holds its length', { count: () => 1 }, []],
    ['gets a second batch', { count: (step) => (step === 8 ? 30 : 0) }, []],
    ['grows', { count: () => 3 }, ['backlog']],
    ['is passed by urgent work', { count: () => 1, priority: 1 }, ['backlog']],
  ])('that %s', async ([, load, causes], { box, triage }) => {
    const { count = () => 0, priority, ...pace } = load;
    const arrive = (step) => box.tasks(count(step), { priority, leaseMs: 24 * hours });
    expect(await work(box, triage, { ...pace, arrive })).toEqual(causes);
  });
});

describe('attempts without a result', () => {
  test.for([
    ['new progress', (n) => `Imported ${n}000 rows`, []],
    ['the same progress', (n) => `Attempt ${n} began at 10:0${n}:00`, ['crash_loop']],
  ])('that report %s', async ([, noteAt, causes], { box, triage }) => {
    const [daemon] = [await box.daemon(), await box.task()];
    for (let n = 1; n < 9; n++) {
      const claim = await box.claim(daemon);
      await box.end(claim, 'progress', { note: noteAt(n) });
      await box.end(claim, 'release');
    }
    expect((await triage.all()).map(({ cause }) => cause)).toEqual(causes);
  });

  test('are not in a row if a satisfied wait or a review lies between them', async ({ box, triage }) => {
    const [daemon, task] = [await box.daemon(), await box.task()];
    for (let round = 0; round < 12; round++) {
      await box.run(daemon, 'fail', { error: 'It broke' });
      await box.run(
        daemon,
        round % 2 || round < 6 ? 'wait' : 'complete',
        round % 2 || round < 6 ? { kind: 'go' } : {},
      );
      if ((await box.read(task)).state === 'waiting') await box.signal({ taskId: task.id }, { kind: 'go' });
      else await box.post(`/tasks/${task.id}/feedback`, { verdict: 'request_changes', text: 'Again' });
      await triage.expectNone();
    }
    expect(await box.read(task)).toMatchObject({ state: 'ready', consecutiveFailures: 0 });
  });

  test('cost a task nothing when an operator or a shutdown ended them', async ({ box, triage }) => {
    const task = await box.task({ maxAttempts: 1 });
    for (let round = 0; round < 3; round++) {
      const daemon = await box.daemon(`worker-${round}`);
      await box.run(daemon, 'release', { interruption: 'shutdown' });
      await box.claim(daemon);
      await box.act('retarget', { taskIds: [task.id], to: { queue: 'work' } });
      await box.post(`/daemons/${daemon.id}/stop`, {});
    }
    await triage.expectNone();
    expect(await box.run(await box.daemon())).toMatchObject({ state: 'done', attemptCount: 7 });
  });
});
