import { expect } from 'vitest';
import { test } from '../../testing/box';
import { times } from '../../testing/race';

test('a held task stays held when its dependencies complete, as does one created on hold', async ({
  box,
}) => {
  const [daemon, parent] = [await box.daemon(), await box.task()];
  const held = await box.task({ dependsOn: [parent.id] });
  await box.act('hold', { taskIds: [held.id] });
  const bornHeld = await box.task({ dependsOn: [parent.id], hold: 'Not before Monday' });

  await box.run(daemon);
  await box.sweep();
  expect((await box.read(held)).block.cause).toBe('hold');
  expect((await box.read(bornHeld)).block).toMatchObject({ cause: 'hold', reason: 'Not before Monday' });
  expect(await box.claim(daemon)).toBeUndefined();
});

test('a cancelled dependency does not release its dependents, and an unblock drops it', async ({ box }) => {
  const [daemon, parent] = [await box.daemon(), await box.task()];
  const child = await box.task({ dependsOn: [parent.id] });
  await box.act('cancel', { taskIds: [parent.id] });
  const late = await box.task({ dependsOn: [parent.id] });

  for (const task of [child, late]) expect((await box.read(task)).block.cause).toBe('dependency_cancelled');
  expect(await box.claim(daemon)).toBeUndefined();
  await box.act('unblock', { taskIds: [child.id] });
  expect(await box.read(child)).toMatchObject({ state: 'ready', dependsOn: [] });
});

test('a block with no reason is refused', async ({ box }) => {
  const [daemon, task] = [await box.daemon(), await box.task()];
  const claim = await box.claim(daemon);
  for (const body of [{}, { reason: '' }, { reason: ' \n' }])
    await expect(box.end(claim, 'block', body)).rejects.toMatchObject({
      status: 422,
      errors: [{ field: 'reason' }],
    });
  await expect(box.task({ hold: ' ' })).rejects.toMatchObject({ status: 422, errors: [{ field: 'hold' }] });
  await expect(box.act('hold', { taskIds: [task.id], reason: '' })).rejects.toMatchObject({ status: 422 });
  expect((await box.read(task)).state).toBe('running');
});

test('a child becomes ready when two parents complete at the same instant', async ({ box }) => {
  const daemon = await box.daemon();
  for (let round = 0; round < 15; round++) {
    const parents = await box.tasks(2);
    const child = await box.task({ queue: 'later', dependsOn: parents.map(({ id }) => id) });
    const { claims } = await box.poll(daemon, { maxTasks: 2 });
    await times(2, (index) => box.end(claims[index], 'complete'));
    expect((await box.read(child)).state).toBe('ready');
  }
});

test('a child becomes ready when its parent completes while it is being created or linked', async ({
  box,
}) => {
  const daemon = await box.daemon();
  for (let round = 0; round < 15; round++) {
    const [parent, linked] = [await box.task(), await box.task({ queue: 'later' })];
    const claim = await box.claim(daemon);
    const [child] = await Promise.all([
      box.task({ queue: 'later', dependsOn: [parent.id] }),
      box.post(`/tasks/${linked.id}/dependencies`, { dependsOn: [parent.id] }),
      box.end(claim, 'complete'),
    ]);
    for (const task of [child, linked]) expect((await box.read(task)).state).toBe('ready');
  }
});

test('two callers cannot make a cycle between them', async ({ box }) => {
  for (let round = 0; round < 5; round++) {
    const pair = await box.tasks(2);
    const answers = await times(2, (index) =>
      box.send('POST', `/tasks/${pair[index].id}/dependencies`, { dependsOn: [pair[1 - index].id] }),
    );
    expect(answers.map(({ body }) => body.code ?? body.state).sort()).toEqual([
      'dependency_cycle',
      'waiting',
    ]);
  }
});

test("a claim carries its dependencies' results, or a link to those that do not fit", async ({ box }) => {
  const daemon = await box.daemon();
  const parents = await box.tasks(9);
  await box.task({ dependsOn: parents.map(({ id }) => id) });
  const result = 'x'.repeat(1_000_000);
  for (let left = parents.length; left > 0; left--) await box.run(daemon, 'complete', { result });

  const claim = await box.claim(daemon);
  expect(JSON.stringify(claim).length).toBeLessThan(8 * 2 ** 20);
  expect(claim.dependencies[0].result).toBe(result);
  const { resultUrl } = claim.dependencies.at(-1);
  const response = await fetch(resultUrl, { headers: { authorization: `Bearer ${claim.token}` } });
  expect(await response.json()).toEqual({ result });
});

test('claims go by priority and then age, across queues, and respect pins and start times', async ({
  box,
}) => {
  const daemon = await box.daemon('mason', { queues: ['work', 'other'] });
  await box.task({ title: 'third' });
  await box.task({ title: 'fourth', queue: 'other', daemonName: 'mason' });
  await box.task({ title: 'first', queue: 'other', priority: 5 });
  await box.task({ title: 'second', priority: 5 });
  await box.task({ title: 'last', priority: -1 });
  await box.task({ title: "another's", daemonName: 'porter', priority: 9 });
  await box.task({ title: 'not yet', notBefore: '2999-01-01T00:00:00+02:00', priority: 9 });
  const { claims } = await box.poll(daemon, { maxTasks: 10 });
  expect(claims.map(({ task }) => task.title)).toEqual(['first', 'second', 'third', 'fourth', 'last']);
});

test('a start time is refused where its offset carries it out of range', async ({ box }) => {
  const notBefore = '9999-12-31T23:59:59.999Z';
  expect(await box.task({ notBefore })).toMatchObject({ notBefore });
  for (const notBefore of ['9999-12-31T23:59:59-00:01', '1970-01-01T00:00:00+00:01'])
    expect(await box.send('POST', '/tasks', { title: 'Late', queue: 'work', notBefore })).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('the years 1970 to 9999') },
    });
});
