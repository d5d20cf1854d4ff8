import { describe, expect } from 'vitest';
import { minutes, test } from './testing/fixtures';

const diskFull = ({ task }) => `OSError: [Errno 28] No space left on device: '/work/${task.id}/out'`;

/** The daemon fails what it is given, as many times as it is given anything. Answers with how many that was. */
async function failOn(box, daemon, times, errorOf = diskFull) {
  for (let count = 0; count < times; count++) {
    const claim = await box.claim(daemon);
    if (!claim) return count;
    await box.end(claim, 'fail', { error: errorOf(claim) });
  }
  return times;
}

async function finishAll(box, daemon) {
  for (let claim; (claim = await box.claim(daemon));) await box.end(claim, 'complete');
}

const statesOf = async (box) => new Set((await box.list('/tasks?limit=500')).map(({ state }) => state));
const pauseOf = async (box) => (await box.list('/queues'))[0].pause;

async function sicken(box, fields = {}) {
  const [good, bad] = [
    await box.daemon('good', { host: 'a' }),
    await box.daemon('bad', { host: 'b', ...fields }),
  ];
  await box.tasks(14);
  await box.run(good);
  await failOn(box, bad, 40);
  return [good, bad];
}

describe('a daemon on which tasks fail', () => {
  test('stops claiming, while the queue goes on and no task is charged', async ({ box, triage }) => {
    const [good, bad] = await sicken(box);
    const finding = await triage.only('sick_daemon');
    expect(finding).toMatchObject({ daemons: [{ name: 'bad' }], taskCount: 0 });
    expect(finding.summary).toMatch(/^bad on b fails task after task.*No space left on device/);
    expect([await pauseOf(box), (await box.read(bad)).sickIn]).toEqual([null, ['work']]);

    const ready = await box.list('/tasks?state=ready');
    expect(ready.map((task) => task.consecutiveFailures)).toEqual(Array(13).fill(0));
    expect((await triage.why(ready[0])).summary).toMatch(/next of good to ask/);
    await finishAll(box, good);
    expect(await statesOf(box)).toEqual(new Set(['done']));
  });

  test('is found in place of a pause while the other is still on its first task', async ({ box, triage }) => {
    const [good, bad] = [await box.daemon('good'), await box.daemon('bad')];
    await box.tasks(14, { retryDelayMs: minutes });
    await box.claim(good);
    expect(await failOn(box, bad, 40)).toBe(10);
    await triage.only('sick_daemon');
    expect((await box.poll(good, { maxTasks: 20 })).claims).toHaveLength(13);
  });

  test('is let back in by Resume, which can be undone, and is out again at its next failure', async ({
    box,
    triage,
  }) => {
    const [, bad] = await sicken(box);
    const resumed = await triage.press(await triage.only('sick_daemon'));
    await triage.expectNone();
    await box.undo(resumed);
    await triage.press(await triage.only('sick_daemon'));
    expect(await failOn(box, bad, 5)).toBe(1);
    await triage.press(await triage.only('sick_daemon'), 'Drain');
    await triage.expectNone();
  });

  test('is tried with one task now and then, and comes back when that succeeds', async ({ box, triage }) => {
    const [good, bad] = await sicken(box);
    await triage.pass(16 * minutes, good, bad);
    await box.run(good);
    expect(await failOn(box, bad, 5)).toBe(1);
    expect(await box.list('/tasks?state=blocked')).toEqual([]);

    await triage.pass(16 * minutes, good, bad);
    const { claims } = await box.poll(bad, { maxTasks: 5 });
    expect(claims).toHaveLength(1);
    await box.end(claims[0], 'complete');
    expect((await box.poll(bad, { maxTasks: 5 })).claims).toHaveLength(5);
  });

  test('is tried at once after a restart, and starts afresh at another version', async ({ box, triage }) => {
    await sicken(box, { version: '1' });
    expect(await failOn(box, await box.daemon('bad', { host: 'b', version: '1' }), 5)).toBe(1);
    await triage.only('sick_daemon');
    await box.daemon('bad', { host: 'b', version: '2' });
    await triage.expectNone();
  });

  test('strands what is pinned to it, until that is unpinned, and goes on with its other queues', async ({
    box,
    triage,
  }) => {
    const [good, bad] = await sicken(box, { queues: ['work', 'other'] });
    const [pinned, other] = [
      await box.task({ daemonName: 'bad', priority: 1 }),
      await box.task({ queue: 'other' }),
    ];
    expect((await box.run(bad)).id).toBe(other.id);
    expect(await triage.why(pinned)).toMatchObject({ verdict: 'stuck', finding: { cause: 'sick_daemon' } });
    await triage.press(await triage.only('sick_daemon'));
    expect((await box.run(good)).id).toBe(pinned.id);
  });

  test('is found when each task fails in its own way', async ({ box, triage }) => {
    const [good, bad] = [await box.daemon('good'), await box.daemon('bad')];
    await box.tasks(14, { failureLimit: 1 });
    await box.run(good);
    expect(
      await failOn(box, bad, 40, ({ task }) => `Error: ${'z'.repeat(Number(task.title.slice(5)))}`),
    ).toBe(8);
    expect((await triage.only('sick_daemon')).summary).toContain('fails every task');
  });
});

test.for(['host', 'version'])('failures that belong to a %s name it', async (trait, { box, triage }) => {
  const good = await box.daemon('good', { [trait]: 'old' });
  const bad = [];
  for (const name of ['a', 'b', 'c']) bad.push(await box.daemon(name, { [trait]: 'new' }));
  await box.tasks(20, { retryDelayMs: minutes });
  await box.run(good);
  for (const daemon of [...bad, ...bad]) await failOn(box, daemon, 1);
  expect((await triage.only('sick_daemon')).summary).toMatch(/^a, b and c (on|at version) new fail /);
  for (const daemon of bad) expect(await box.claim(daemon)).toBeUndefined();
});

describe('no daemon is sick', () => {
  test('when all fail alike, even if one began first', async ({ box, triage }) => {
    const [slow, quick] = await sicken(box);
    await failOn(box, slow, 1);
    expect((await box.read(quick)).sickIn).toEqual([]);
    await failOn(box, quick, 40);
    await triage.only('queue_paused');
  });

  test('when a few bad tasks fail wherever they run', async ({ box, triage }) => {
    const [one, other] = [await box.daemon('one'), await box.daemon('other')];
    await box.tasks(6, { title: 'Bad', retryDelayMs: minutes });
    await box.tasks(3);
    await failOn(box, other, 6);
    await box.run(other);
    await box.advance(2 * minutes);
    await failOn(box, one, 6);
    await triage.expectNone();
  });

  test('once the tasks that it was blamed for have failed on one that works', async ({ box, triage }) => {
    const [blamed, other, third] = [
      await box.daemon('blamed'),
      await box.daemon('other'),
      await box.daemon('third'),
    ];
    await box.tasks(2);
    await box.run(third);
    const good = await box.claim(other);
    await box.tasks(3);
    expect(await failOn(box, blamed, 20)).toBe(7);
    await triage.only('sick_daemon');

    await failOn(box, other, 6);
    await box.end(good, 'complete');
    await failOn(box, third, 1);
    expect((await triage.all()).map(({ cause }) => cause)).toEqual(['breaker_open']);
  });

  test('when its tasks all failed in one bad moment', async ({ box, triage }) => {
    const [good, unlucky] = [await box.daemon('good'), await box.daemon('unlucky')];
    await box.tasks(9);
    await box.run(good);
    for (const claim of (await box.poll(unlucky, { maxTasks: 8 })).claims)
      await box.end(claim, 'fail', { error: 'HTTP 503' });
    await triage.expectNone();
  });
});

describe('deaths', () => {
  /** A generation claims, and dies at once if it is given a fatal task. Answers with the titles that it was given. */
  async function live(box, triage, maxTasks, isFatal, ...bystanders) {
    const { claims } = await box.poll(await box.daemon('frail'), { maxTasks });
    if (claims.some(isFatal)) await triage.pass(4 * minutes, ...bystanders);
    else for (const claim of claims) await box.end(claim, 'complete');
    return claims.map(({ task }) => task.title);
  }

  test('under one task trip only that task, and its neighbours finish apart from it', async ({
    box,
    triage,
  }) => {
    const killer = await box.task({ title: 'Killer' });
    await box.tasks(2, { failureLimit: 1 });
    const lives = [];
    for (let n = 0; n < 5; n++) lives.push(await live(box, triage, 5, ({ task }) => task.id === killer.id));
    const all = ['Killer', 'Task 1', 'Task 2'];
    expect(lives).toEqual([all, all, ['Killer'], ['Task 1'], ['Task 2']]);
    expect(await triage.only('breaker_open')).toMatchObject({ taskIds: [killer.id] });
  });

  test('stay counted through a claim that seems never to have arrived', async ({ box, triage }) => {
    const killer = await box.task({ title: 'Killer' });
    await box.task({ title: 'Neighbour' });
    const next = () => live(box, triage, 5, ({ task }) => task.id === killer.id);
    await next();
    await next();

    const daemon = await box.daemon('frail');
    await box.poll(daemon, { maxTasks: 5 });
    await box.advance(10);
    await box.heartbeat(daemon);
    await triage.pass(4 * minutes);
    expect((await box.read(killer)).attempts.map(({ outcome }) => outcome)).toContain('undelivered');

    expect([await next(), await next()]).toEqual([['Killer'], ['Neighbour']]);
    const finding = await triage.only('breaker_open');
    expect(finding.taskIds).toEqual([killer.id]);
    expect(finding.summary).toBe('"Killer" may be what kills its daemon, which went silent under it 3 times');
  });

  test('under any task make the daemon sick, through its restarts', async ({ box, triage }) => {
    const good = await box.daemon('good');
    await box.tasks(4);
    await box.run(good);
    for (let n = 0; n < 3; n++) {
      await live(box, triage, 1, () => true, good);
      await box.run(good);
    }
    expect((await triage.only('sick_daemon')).summary).toBe(
      'frail keeps dying under tasks, which other daemons do not',
    );
    await box.task();
    expect(await live(box, triage, 1, () => true)).toEqual([]);
  });

  test('of one daemon under many tasks, once, are nobody’s fault', async ({ box, triage }) => {
    const good = await box.daemon('good');
    await box.tasks(13, { failureLimit: 1 });
    await box.run(good);
    await live(box, triage, 12, () => true, good);
    expect((await box.poll(good, { maxTasks: 12 })).claims).toHaveLength(12);
    await triage.expectNone();
  });
});
