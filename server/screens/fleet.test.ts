import { expect } from 'vitest';
import { sweep } from '../engine/sweep/pass';
import { ask } from '../testing/ask';
import { test } from '../testing/box';

test('the fleet lists one row a name, the lost first, with what the whole name holds', async ({ box }) => {
  await box.signal({ daemonId: (await box.daemon('silent')).id });
  await box.advance(301_000);
  await box.task();
  await box.claim(await box.daemon('busy'));
  await box.act('drain', { daemonIds: [(await box.daemon('busy')).id] });
  await box.daemon('able');
  await box.post(`/daemons/${(await box.daemon('a-goner')).id}/stop`);
  await box.sweep();

  const first = await ask(box, 'daemons.fleet', { limit: 2 });
  const second = await ask(box, 'daemons.fleet', { limit: 2, cursor: first.nextCursor });
  expect([...first.items, ...second.items]).toMatchObject([
    { name: 'silent', state: 'lost', openSignals: 1, staleSignals: 1 },
    { name: 'busy', generation: 2, state: 'draining', holding: 0, nameHolding: 1 },
    { name: 'able', state: 'active' },
    { name: 'a-goner', state: 'stopped' },
  ]);
  expect(second.nextCursor).toBeNull();
  const { holdings } = await ask(box, 'daemons.get', { id: first.items[1].id });
  expect(holdings).toMatchObject({ total: 1, items: [{ generation: 1 }] });
});

test('the lineage folds a long run, keeps the generation asked about, and leaves strangers out', async ({
  box,
}) => {
  const boss = await box.daemon('boss');
  await box.daemon('stranger');
  const workers = [];
  for (let count = 0; count < 12; count += 1) workers.push(await box.daemon('worker', { parentId: boss.id }));
  const shown = ({ lines }) =>
    lines.map(({ generations }) => generations.map(({ name, generation }) => name + generation).join(' '));

  const family = await ask(box, 'daemons.lineage', { id: workers[4].id });
  expect(shown(family)).toEqual(['worker1 worker5 worker11 worker12', 'boss1']);
  expect(family.spawns).toEqual([{ from: family.lines[1].id, to: family.lines[0].id }]);
  expect(shown(await ask(box, 'daemons.lineage', {}))).toEqual([
    'boss1',
    'stranger1',
    'worker1 worker11 worker12',
  ]);
  expect(shown(await ask(box, 'daemons.lineage', { q: 'work' }))).toEqual([
    'worker1 worker11 worker12',
    'boss1',
  ]);

  const { nextCursor } = await ask(box, 'daemons.generations', { id: workers[0].id, limit: 10 });
  const rest = await ask(box, 'daemons.generations', { id: workers[0].id, cursor: nextCursor });
  expect(rest.items).toMatchObject([{ generation: 2, parent: { name: 'boss' } }, { generation: 1 }]);
});

test('a signal’s row names its recipient, how that is doing, and who waits', async ({ box }) => {
  const mason = await box.daemon('mason');
  const asker = await box.task({ title: 'Asker' });
  const later = await box.task({ title: 'Later', dependsOn: [asker.id] });
  const claim = await box.claim(mason);
  const question = await box.as(claim.token).signal({ daemonName: 'masson' });
  await box.end(claim, 'wait', { signalId: question.id });
  for (const to of [{ daemonId: mason.id }, { queue: 'work' }, { queue: 'wrok' }, { taskId: later.id }])
    await box.signal(to);

  expect((await ask(box, 'signals.rows', {})).items).toMatchObject([
    { recipient: { kind: 'nobody', suggestion: 'mason' }, waiters: [{ title: 'Asker' }], heldUpCount: 1 },
    { recipient: { kind: 'daemon', name: 'mason', state: 'active' }, waiters: [], heldUpCount: 0 },
    { recipient: { kind: 'queue', activeDaemons: 1, suggestion: null } },
    { recipient: { kind: 'queue', activeDaemons: 0, suggestion: 'work' } },
    { recipient: { kind: 'task', name: 'Later', state: 'waiting' } },
  ]);
  expect((await ask(box, 'signals.rows', { words: 'MASSON' })).items).toMatchObject([{ id: question.id }]);
  expect((await ask(box, 'signals.rows', { words: '%' })).items).toEqual([]);
});

test('a signal’s history names its holder, and the sweeps that found nothing are left out', async ({
  box,
}) => {
  const daemon = await box.daemon('deaf');
  const signal = await box.signal({ daemonName: 'deaf' }, { staleAfterMs: 100 });
  await box.poll(daemon);
  await box.advance(200);
  await sweep(box.services, 'schedule');
  await box.ack(signal, daemon);
  const quiet = await sweep(box.services, 'schedule');

  const { events, daemonNames } = await ask(box, 'signals.get', { id: signal.id });
  expect(events.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['signal.delivered', 'signal.flagged', 'signal.acked']),
  );
  expect(daemonNames).toEqual({ [daemon.id]: 'deaf #1' });
  expect(await ask(box, 'daemons.get', { id: daemon.id })).toMatchObject({ answered: [{ id: signal.id }] });
  expect(await ask(box, 'sweeps.list')).toMatchObject({
    items: [{ counts: { signalsFlagged: 1 } }],
    last: { id: quiet.id },
  });
  expect((await ask(box, 'sweeps.list', { quiet: true })).items).toHaveLength(2);
});
