import assert from 'node:assert/strict';
import { applyFirstRemedy, findingsOf, unfinished } from './calm';
import { startFleet, tickMs } from './fleet';

const mostTicks = 60;

const some = (world, ...counts) => Array.from({ length: world.pick(counts) });
const act = ({ world }, type, fields) =>
  world.ask('operator', 'POST /actions', { type, reason: 'For now', ...fields });

async function addPipeline(fleet, length, payload, fields) {
  const tasks = [];
  while (tasks.length < length)
    tasks.push(await fleet.add(payload, { ...fields, dependsOn: tasks.slice(-1).map(({ id }) => id) }));
  return tasks;
}

async function addMany(fleet, payload, fields) {
  for (let left = fleet.world.pick([12, 20]); left > 0; left--) await fleet.add(payload, fields);
}

async function finish(fleet, { id }) {
  while ((await fleet.world.ask('operator', 'GET /tasks/:id', { id })).state !== 'done') await fleet.tick();
}

const reject = ({ world }, { id }, reopen) =>
  world.ask('operator', 'POST /tasks/:id/feedback', { id, verdict: 'request_changes', text: 'No', reopen });

/** Work that is slow, roundabout or unlucky, and that needs nobody. */
const healthyWork = [
  (fleet) => fleet.add({ ticks: 18 }),
  (fleet) => fleet.add({ script: 'flaky' }),
  (fleet) => fleet.add({}, { notBefore: new Date(fleet.world.now() + 12 * tickMs).toISOString() }),
  (fleet) => fleet.add({ script: 'parent', children: [{ ticks: 17 }] }),
  (fleet) => fleet.add({ script: 'parent', ticks: 3, children: [{ ticks: 3 }, { dependent: true }] }),
  (fleet) => fleet.add({ script: 'chain', ticks: 0, left: 23 }),
  (fleet) => addPipeline(fleet, 4),
  (fleet) => addMany(fleet, { ticks: 4 }),
];

/** Each starts some trouble, under the cause that it must be found as. It lasts until the remedy, unless it is mended. */
export const ailments = [
  [
    'sick_daemon',
    async (fleet) => {
      fleet.world.pick(fleet.members).fault = 'write: no space left on device';
      // Failures point to a daemon only once the others have succeeded, so a second batch follows the first.
      await addMany(fleet);
      await addMany(fleet, {}, { notBefore: new Date(fleet.world.now() + 3 * tickMs).toISOString() });
    },
  ],
  [
    'sick_daemon',
    async (fleet) => {
      for (const member of fleet.members)
        if (member.version === '1.1') member.fault = 'ImportError: no module named yaml';
      await addMany(fleet);
    },
  ],
  [
    'not_claiming',
    async (fleet) => {
      await fleet.tick();
      for (const member of fleet.members) member.isDeaf = true;
      await addPipeline(fleet, 2);
    },
  ],
  [
    'not_claiming',
    async (fleet) => {
      const member = Object.assign(fleet.world.pick(fleet.members), { isDeaf: true });
      await fleet.add({}, { daemonName: member.name });
    },
  ],
  [
    'lease_too_short',
    (fleet) => addPipeline(fleet, fleet.world.pick([1, 3]), { silent: true }, { leaseMs: 60_000 }),
  ],
  ['breaker_open', (fleet) => fleet.add({ script: 'parent', children: [{ script: 'broken', ticks: 0 }] })],
  [
    'deadlock',
    (fleet) =>
      fleet.add({ script: 'parent', children: some(fleet.world, 1, 3).map(() => ({ dependent: true })) }),
  ],
  [
    'deadlock',
    async (fleet) => {
      const titles = ['North', 'South', 'West'].slice(fleet.world.pick([0, 1, 2]));
      for (const [index, title] of titles.entries())
        await fleet.add({ script: 'asks', whom: titles.at(index - 1) }, { title });
    },
  ],
  ['crash_loop', (fleet) => fleet.add({ script: 'chain', ticks: 0, left: 900, result: 'Not yet' })],
  ['wait_overdue', (fleet) => fleet.add({ script: 'parent', children: [] })],
  [
    'forgotten',
    async (fleet) => {
      const tasks = await addPipeline(fleet, 2);
      await (fleet.world.chance(0.5)
        ? act(fleet, 'pause', { queues: ['work'] })
        : act(fleet, 'hold', { taskIds: [tasks[0].id] }));
      await fleet.tick(24 * 3_600_000);
    },
  ],
  [
    'questioned',
    async (fleet) => {
      const tasks = await addPipeline(fleet, 3, { ticks: 0 });
      await finish(fleet, tasks[2]);
      await reject(fleet, tasks[0], fleet.world.chance(0.5));
    },
  ],
];

const told = (findings) => findings.map(({ cause, summary }) => `${cause}: ${summary}`);

/** Runs the fleet until all work is done. No finding may open on the way. */
async function runOut(fleet, what) {
  for (let tick = 0; (await unfinished(fleet.world)).length > 0; tick++) {
    assert(tick < mostTicks, `Work is left ${what}, and stands in no finding`);
    await fleet.tick();
    assert.deepEqual(told(await findingsOf(fleet.world)), [], `There is a finding ${what}`);
  }
  assert.deepEqual(told(await findingsOf(fleet.world)), [], `A finding is left ${what}`);
}

/** A healthy fleet raises no finding. */
export async function runHealthyFleet(world) {
  const fleet = await startFleet(world);
  for (const add of healthyWork.toSorted(() => world.random() - 0.5)) await add(fleet);
  await runOut(fleet, 'in a healthy fleet');
}

/** An ailment is found as one finding with its own cause, whose first remedy gets all the work done. */
export async function runAilingFleet(world, [cause, start]) {
  const fleet = await startFleet(world);
  await start(fleet);
  let findings = await findingsOf(world);
  for (let tick = 0; findings.length === 0; tick++) {
    assert(tick < mostTicks, `No finding opened for ${cause}`);
    await fleet.tick();
    findings = await findingsOf(world);
  }
  assert.deepEqual(
    findings.map((finding) => finding.cause),
    [cause],
    told(findings).join('\n'),
  );

  // No button repairs a disk or a program. The finding names the error, and a person does that.
  fleet.isMended = true;
  for (const member of fleet.members) member.fault = null;
  await applyFirstRemedy(world, findings[0]);
  await runOut(fleet, `after "${findings[0].remedies[0].label}" for ${cause}`);
}
