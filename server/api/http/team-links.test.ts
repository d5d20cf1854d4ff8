import { expect } from 'vitest';
import { test } from '../../testing/box';

const act = (type) => (person, task) => person.act(type, { taskIds: [task.id], reason: 'Said by zebra' });
const review = (verdict) => (person, task) =>
  person.post(`/tasks/${task.id}/feedback`, { verdict, text: 'Said by zebra' });

test.for([
  ['finishes it', {}, ['run']],
  ['cancels it', {}, [act('cancel')]],
  ['completes it by hand', {}, [act('complete')]],
  ['approves it', { needsApproval: true }, ['run', review('approve')]],
  ['runs it again', {}, ['run', act('rerun')]],
  ['rejects it after it was built on', {}, ['run', 'build on it', review('request_changes')]],
])(
  'when another team %s, the history of a task that depends on it names nobody of that team',
  async ([, fields, steps], { box }) => {
    const zebra = await box.role('operator', { name: 'zebra-person', queues: ['zebra-*'] });
    const fleet = await box.role('daemon', { name: 'zebra-fleet', queues: ['zebra-*'] });
    const shop = await box.role('viewer', { queues: ['shop-*'] });
    const theirs = await box.task({ queue: 'zebra-work', ...fields });
    const ours = await box.task({ queue: 'shop-work', dependsOn: [theirs.id] });
    for (const step of steps) {
      if (step === 'run') await fleet.run(await fleet.daemon('zebra-daemon', { queues: ['zebra-work'] }));
      else if (step === 'build on it') await box.run(await box.daemon('ours', { queues: ['shop-work'] }));
      else await step(zebra, theirs);
    }

    expect(await box.db.event.count({ where: { taskId: ours.id } })).toBeGreaterThan(1);
    expect(
      await box.db.event.count({ where: { taskId: theirs.id, actor: { startsWith: 'zebra' } } }),
    ).toBeGreaterThan(0);
    const paths = ['', '/trace', '/why'].map((path) => `/tasks/${ours.id}${path}`);
    for (const path of [...paths, '/findings', '/rollbacks'])
      expect(JSON.stringify(await shop.get(path)).match(/.{0,150}zebra.{0,100}/g), path).toBeNull();
  },
);
